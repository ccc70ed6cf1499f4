#!/usr/bin/env python3
"""Checks that includes point one way.

usage: layers.py [FOLDER]

Each layers.txt under FOLDER (grader/ by default) lists the folders beside it in rows, from the bottom up. A file may
include from its own folder and from those of earlier rows. Files that lie beside layers.txt come after the last row.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE_SUFFIXES = {".cpp", ".hpp", ".cu", ".cuh", ".def"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def read_layers(table: Path) -> dict[str, set[str]]:
    """For each folder, those that it may include."""
    allowed: dict[str, set[str]] = {}
    for line in table.read_text().splitlines():
        row, _, narrowed = line.partition("#")[0].partition(":")
        earlier = set(allowed)
        if narrowed:
            earlier &= set(narrowed.split())
        for folder in row.split():
            allowed[folder] = earlier | {folder}
    return allowed


def includes(source: Path, root: Path) -> Iterator[tuple[int, Path]]:
    """The project's own files that a source includes, with the line of each."""
    for number, line in enumerate(source.read_text(errors="replace").splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        for base in (source.parent, root):
            if (base / match[1]).is_file():
                yield number, (base / match[1]).resolve()
                break


def faults(table: Path, root: Path) -> Iterator[str]:
    allowed = read_layers(table)
    parent = table.parent
    for folder in sorted(path for path in parent.iterdir() if path.is_dir()):
        sources = sorted(path for path in folder.rglob("*") if path.suffix in SOURCE_SUFFIXES)
        if sources and folder.name not in allowed:
            yield f"{table}: {folder.name} has no row"
            continue
        for source in sources:
            for line, header in includes(source, root):
                if header.is_relative_to(parent) and header.relative_to(parent).parts[0] not in allowed[folder.name]:
                    yield f"{source}:{line}: {folder.name} may not include {header.relative_to(root)}; see {table}"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent / "grader").resolve()
    tables = sorted(root.rglob("layers.txt"))
    found = [fault for table in tables for fault in faults(table, root)]
    if not tables:
        found.append(f"{root} has no layers.txt")
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
