#!/bin/bash
# Checks and times solutions beside cuBLAS on this machine's card, with plain CUDA events.
#   compare.sh NAME                       the assignment's reference and its right examples
#   compare.sh NAME FILE[:A=1,B=2]...     these files, each built with its macros
set -euo pipefail
here=$(dirname "$(realpath "$0")")
name=${1:?usage: compare.sh add|matmul|gemv|conv3d [FILE[:MACRO=VALUE,...]]...}
shift
(($#)) || set -- "$here/../../reference/$name/solution.cu" "$here/../../assignments/$name"/examples/*.cu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags=(-std=c++17 -O3 -lineinfo -arch=native -cudart shared)
nvcc "${flags[@]}" "$here/compare.cu" -lcublas -ldl -o "$work/compare" &
built=()
for variant; do
    file=${variant%%:*}
    macros=()
    [[ $variant == *:* ]] && macros=("-D${variant#*:}")
    built+=("$work/${#built[@]}/$(basename "$variant")")
    mkdir "$(dirname "${built[-1]}")"
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
    nvcc "${flags[@]}" "${macros[@]}" -shared -Xcompiler -fPIC "$file" -o "${built[-1]}" &
done
wait
"$work/compare" "$name" "${built[@]}"
