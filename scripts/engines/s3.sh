#!/bin/sh
# Installs SeaweedFS, the S3 server, into DIR.
set -eu
dir=${1:?usage: s3.sh DIR}
pins="seaweedfs=4.18"

[ "$(cat "$dir/pins" 2>/dev/null)" = "$pins" ] && exit 0
if ! command -v micromamba >/dev/null; then
	echo "the S3 test server needs micromamba: https://mamba.readthedocs.io" >&2
	exit 1
fi
micromamba create --quiet --yes --prefix "$dir/env" --override-channels --channel conda-forge "$pins"
echo "$pins" >"$dir/pins"
