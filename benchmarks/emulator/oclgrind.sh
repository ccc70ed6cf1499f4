#!/bin/bash
# Times a naive 256 x 256 x 256 matmul on the emulator and on Oclgrind, each with its checks on and on one core.
# Needs nvcc and oclgrind. Fails unless the emulator is 50 times faster.
# usage: oclgrind.sh [BUILD_FOLDER]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${1:-$here/../../build}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The benchmark is declared with the tests.
meson configure -Dtests=true "$build" >&2
ninja -C "$build" grader/tests/emulator/emulator_benchmark >&2
nvcc -O3 -lineinfo -arch=compute_80 -ptx "$here/matmul.cu" -o "$work/matmul.ptx"
cat >"$work/matmul.sim" <<END
$here/matmul.cl
matmul
256 256 1
16 16 1
<size=262144 float fill=1>
<size=262144 float fill=1>
<size=262144 float noinit>
<size=4 int> 256
END

# Processor time, so that other work on the machine favours neither.
seconds() {
    local TIMEFORMAT='%U %S'
    { time "$@" >&3 2>&3 || exit; } 3>&2 2>"$work/time"
    awk '{ print $1 + $2 }' "$work/time"
}

ours=$(seconds "$build/grader/tests/emulator/emulator_benchmark" <"$work/matmul.ptx")
theirs=$(seconds oclgrind-kernel --data-races --uninitialized --num-threads 1 "$work/matmul.sim")
awk -v ours="$ours" -v theirs="$theirs" 'BEGIN {
    printf "emulator %.2f s, Oclgrind %.1f s: %.0f times faster\n", ours, theirs, theirs / ours
    exit theirs < 50 * ours
}'
