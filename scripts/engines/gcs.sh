#!/bin/sh
# Installs fake-gcs-server, the Cloud Storage server, into DIR.
set -eu
dir=${1:?usage: gcs.sh DIR}
pins="github.com/fsouza/fake-gcs-server@v1.56.1"

[ "$(cat "$dir/pins" 2>/dev/null)" = "$pins" ] && exit 0
mkdir -p "$dir"
GOBIN=$(cd "$dir" && pwd) go install "$pins"
echo "$pins" >"$dir/pins"
