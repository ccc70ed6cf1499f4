#!/usr/bin/env bash
# usage: first_report.sh WHEEL
# From an empty environment to the first report, on two cores: a new home folder, no pip cache, no toolkit on PATH.
# Exits with 1 if that takes more than 90 s. Run as root, it does the work as the user nobody.
set -euo pipefail
most_seconds=90
root=$(cd "$(dirname "$0")/../.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cp "${1:?usage: first_report.sh WHEEL}" "$root/assignments/matmul/examples/tiled.cu" "$home"
wheel=$(basename "$1")
cd "$home"

# pip keeps its settings, which may name a mirror.
mapfile -t pip_settings < <(env | grep '^PIP_' || true)
as_student=(taskset --cpu-list "0,1" env -i "HOME=$home" PATH=/usr/bin:/bin "${pip_settings[@]}")
if ((EUID == 0)); then
    chown -R nobody "$home"
    as_student=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "${as_student[@]}")
fi

step() {
    local TIMEFORMAT="$1: %1R s, of which %1U + %1S s on a processor"
    time "${as_student[@]}" "${@:2}"
}
SECONDS=0
step "environment" python3 -m venv env
step "install" env/bin/pip install --quiet --no-cache-dir "./${wheel}[cuda]"
step "first check" env/bin/kgrade check tiled.cu -a matmul --device cpu
total=$SECONDS
step "second check" env/bin/kgrade check tiled.cu -a matmul --device cpu >/dev/null
echo "$total s to the first report, of at most $most_seconds; $(du -sm env | cut -f1) MB installed"
((total <= most_seconds))
