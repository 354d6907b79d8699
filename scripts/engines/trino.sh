#!/bin/sh
# Installs the Trino server, on which the Trino and Athena dialects are tested, into DIR.
set -eu
dir=${1:?usage: trino.sh DIR}
pin=trino-server=434

command -v java >/dev/null || {
	echo "Trino needs Java 17, and java is not on PATH" >&2
	exit 1
}
[ "$(cat "$dir/pin" 2>/dev/null)" = "$pin" ] && exit 0
command -v micromamba >/dev/null || {
	echo "Trino is installed with micromamba, which is not on PATH" >&2
	exit 1
}

# Only the jars are used, so the package's JDK and Python are not installed.
rm -rf "$dir"
micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge --no-deps "$pin"
echo "$pin" >"$dir/pin"
