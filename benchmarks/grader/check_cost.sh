#!/usr/bin/env bash
# usage: check_cost.sh FILE...
# A warm `kgrade check` on the emulator beside a bare `nvcc -c` of the same file: the best of five each, and the
# largest process's memory. Needs GNU time.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for file in "$@"; do
    rm -f "$scratch"/*.times
    for _ in {1..5}; do
        /usr/bin/time -a -o "$scratch/check.times" -f '%e %M' "$root/build/kgrade" check "$file" --device cpu >/dev/null
        /usr/bin/time -a -o "$scratch/nvcc.times" -f '%e %M' nvcc -c "$file" -o "$scratch/object.o"
    done
    paste <(sort -g "$scratch/check.times" | head -n 1) <(sort -g "$scratch/nvcc.times" | head -n 1) |
        awk -v file="$file" '{ printf "%s: check %.2f s and %d MB, nvcc -c %.2f s, ratio %.2f\n", file, $1, $2 / 1024, $3, $1 / $3 }'
done
