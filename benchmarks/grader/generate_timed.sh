#!/usr/bin/env bash
# usage: generate_timed.sh [LAB/CASE...]
# How long large cases of examples/semester take to generate with no GPU, and the largest process's memory. The default
# is the scan of 2^24 elements. Needs GNU time.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
kgrade=${KGRADE_BUILD:-$root/build}/kgrade
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for one in "${@:-scan/largest}"; do
    /usr/bin/time -o "$scratch/time" -f '%e %M' "$kgrade" dataset generate --course "$root/examples/semester" \
        -a "${one%/*}" --case "${one#*/}" --device cpu --out "$scratch" >/dev/null
    awk -v name="$one" '{ printf "%s: %.1f s and %d MB\n", name, $1, $2 / 1024 }' "$scratch/time"
done
