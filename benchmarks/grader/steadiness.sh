#!/usr/bin/env bash
# usage: steadiness.sh FILE [RUNS]
# How much a solution's time and ratio move over fresh runs of `kgrade check`: alone, and beside 16 compiles. Needs a GPU.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
file=$1
runs=${2:-10}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; wait' EXIT

measure() {
    for ((run = 0; run < runs; ++run)); do
        "$root/build/kgrade" check "$file" --device gpu --json |
            sed -E 's/.*"ratio":([0-9.e-]+),"next_step".*"timing":\{"milliseconds":([0-9.e-]+).*/\1 \2/'
    done | sort -k2 -g | awk -v label="$1" '
        { sum += $1; squares += $1 * $1; time[NR] = $2 }
        END {
            mean = sum / NR
            printf "%-20s ratio %.4f, standard deviation %.3f%%, median time %.4f ms\n", label, mean,
                100 * sqrt((squares - NR * mean * mean) / (NR - 1)) / mean, (time[int((NR + 1) / 2)] + time[int(NR / 2) + 1]) / 2
        }'
}

measure alone
for job in {1..16}; do
    (while nvcc -c "$file" -o "$scratch/$job.o" 2>/dev/null; do :; done) &
done
measure "beside 16 compiles"
