#!/bin/bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
source=$(dirname "$(realpath "$0")")
root=$(dirname "$source")
# shellcheck source=/dev/null
. "$source/settings.sh"

if ! { command -v g++ && python3 -c 'import ensurepip'; } >/dev/null 2>&1; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++ python3-venv
    else
        dnf install -y gcc-c++ python3
    fi
fi

python3 -m venv "$root/kgrade"
"$root/kgrade/bin/pip" install --no-cache-dir --disable-pip-version-check "$source/${wheel:?}[cuda]"

# Grading the stubs fills the cache. An autograder that cannot grade then fails here, before any student meets it.
trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT
mkdir "$trial/upload"
for part in "${parts[@]:?}"; do cp -R "$source/course/assignments/$part" "$trial/upload"; done
bash "$source/run_autograder" "$trial/upload" "$trial/results.json"
if grep -q '"graded":false' "$trial/results.json"; then
    echo "kgrade could not grade the stub; the lines above say why." >&2
    exit 1
fi
