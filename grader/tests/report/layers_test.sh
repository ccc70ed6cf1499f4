#!/usr/bin/env bash
# usage: layers_test.sh CHECKER
# The checker passes the project, and refuses an include that points up, one that points sideways and a stray folder.
set -euo pipefail
checker=$1
"$checker"

tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
printf 'low\nleft right\n' >"$tree/layers.txt"
for folder in low left right; do
    mkdir "$tree/$folder"
    echo '#include "low/a.hpp"' >"$tree/$folder/a.hpp"
done
"$checker" "$tree"

refuses() {
    mkdir -p "$tree/$1"
    echo "#include \"$2\"" >"$tree/$1/b.cpp"
    if said=$("$checker" "$tree"); then
        echo "$1 was allowed to include $2"
        exit 1
    fi
    grep -F "$3" <<<"$said"
    rm "$tree/$1/b.cpp"
}
refuses low left/a.hpp 'low may not include left/a.hpp'
refuses left ../right/a.hpp 'left may not include right/a.hpp'
refuses stray low/a.hpp 'stray has no row'
