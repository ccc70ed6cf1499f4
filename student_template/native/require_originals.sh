#!/bin/sh
# usage: require_originals.sh HANDOUT ASSIGNMENT STAMP
# kgrade builds with the course's own copies of the files that it supplies. The native build reads the copies that lie
# beside your solution, so it stops while one of those differs.
set -eu
status=0
while IFS= read -r file; do
    original=supplied/$2/$file copy=assignments/$2/$file
    diff -qwB "$1/$original" "$1/$copy" >/dev/null 2>&1 && continue
    echo "$copy: error: your changes to this file do not count in grading. Put it back: cp $original $copy" >&2
    status=1
done <"$1/native/generated/$2_supplied.txt"
[ -e "$3" ] || : >"$3"
exit $status
