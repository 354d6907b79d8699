# Packages an archive from scripts/release, for Linux on the image's architecture:
#
#   docker build --build-arg ARCHIVE=dist/snowmend-VERSION-linux-amd64.tar.gz --tag snowmend .

FROM debian:13-slim AS unpacked
ARG ARCHIVE=set-the-ARCHIVE-build-argument
COPY ${ARCHIVE} /tmp/release.tar.gz
RUN mkdir /release && tar -xzf /tmp/release.tar.gz --strip-components=1 -C /release

# DuckDB needs glibc and libstdc++, and --post-run needs a shell.
FROM debian:13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates jq libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /srv/snowmend snowmend
COPY --from=unpacked /release/snowmend /usr/local/bin/snowmend
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
WORKDIR /srv/snowmend
ENTRYPOINT ["snowmend"]
CMD ["--help"]
