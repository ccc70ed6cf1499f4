"""An installed kgrade with its libraries. The wheel and the pack both hold one."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .build import Build, chosen_build
from .kgrade.wheel import CONTENTS_FILE, Contents
from .origins import origins_of, write_licences
from .steps import say

GLIBC_FLOOR = (2, 28)
PROGRAMS = ("bin/kgrade", "libexec/kgrade/kgrade-worker")
LIBRARY_FOLDER = "lib/kgrade"
# These belong to the machine, as does the NVIDIA driver, which kgrade loads at run time.
GLIBC_LIBRARY = re.compile(r"lib(c|m|mvec|dl|rt|util|pthread|resolv)\.so\.\d+|.*ld-linux.*")
# Libraries that are compiled in, each by one of its headers.
HEADER_LIBRARIES = ("include/CLI/CLI.hpp", "include/nlohmann/json.hpp")


def metadata(version: str) -> str:
    return Path(__file__).with_name("METADATA.in").read_text().replace("@VERSION@", version)


def files_under(tree: Path) -> set[str]:
    return {str(path.relative_to(tree)) for path in tree.rglob("*") if path.is_file()}


def install(build: Build, tag: str, tree: Path) -> None:
    with tempfile.TemporaryDirectory() as root:
        build.run("meson", "install", "-C", build.folder, "--no-rebuild", "--quiet", "--destdir", root, "--tags", tag)
        prefix = next(Path(root).rglob("share/kgrade")).parents[1]
        shutil.copytree(prefix, tree, dirs_exist_ok=True)


def loaded_libraries(build: Build) -> dict[str, Path]:
    """Their real paths, by the names under which they are asked for."""
    listed = build.output_of("ldd", *(build.folder / Path(program).name for program in PROGRAMS))
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x[0-9a-f]+\)$", listed, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found if not GLIBC_LIBRARY.fullmatch(name)}


def bundle_libraries(build: Build, tree: Path) -> None:
    libraries = loaded_libraries(build)
    date_library = next(path for name, path in libraries.items() if name.startswith("libdate-tz"))
    prefix = next(folder.parent for folder in date_library.parents if folder.name in ("lib", "lib64"))
    origins = origins_of([*libraries.values(), *(prefix / header for header in HEADER_LIBRARIES)])
    (tree / LIBRARY_FOLDER).mkdir(parents=True)
    for name, path in libraries.items():
        if path not in origins:
            say(f"the licence of {path} is not known; add it before you give this copy out")
        shutil.copyfile(origins[path].original if path in origins else path, tree / LIBRARY_FOLDER / name)
    write_licences(list(origins.values()), tree / "share/licenses")
    if (prefix / "conda-meta").is_dir():
        # conda-forge's date library looks in ../share/zoneinfo from its own folder. The data is in the public domain.
        shutil.copytree(prefix / "share/zoneinfo", tree / "lib/share/zoneinfo")


def finish_portable_binaries(build: Build, tree: Path) -> None:
    build.run("strip", "--strip-unneeded", *binaries_of(tree))
    for program in PROGRAMS:
        # conda's compiler has added its own prefix.
        search_path = "$ORIGIN/" + os.path.relpath(tree / LIBRARY_FOLDER, (tree / program).parent)
        build.run("patchelf", "--force-rpath", "--set-rpath", search_path, tree / program)


def binaries_of(tree: Path) -> list[Path]:
    return [*(tree / program for program in PROGRAMS), *(tree / LIBRARY_FOLDER).iterdir()]


def needed_glibc(build: Build, tree: Path) -> tuple[int, int]:
    listed = build.output_of("readelf", "--version-info", "--wide", *binaries_of(tree))
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"Name: GLIBC_(\d+)\.(\d+)", listed)]
    return max(GLIBC_FLOOR, *versions)


def version_of(build: Build) -> str:
    return str(json.loads((build.folder / "meson-info/intro-projectinfo.json").read_bytes())["version"])


@contextmanager
def staged_tree(students: bool) -> Iterator[Path]:
    build = chosen_build()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "kgrade")
        install(build, "students", tree)
        bundle_libraries(build, tree)
        if build.portable:
            finish_portable_binaries(build, tree)
        for script in Path(__file__).with_name("kgrade").glob("*.py"):
            shutil.copy(script, tree)
        for_everyone = files_under(tree)
        if not students:
            install(build, "staff", tree)

        build.output_of(tree / PROGRAMS[0], "--version")
        major, minor = needed_glibc(build, tree)
        if build.portable and (major, minor) > GLIBC_FLOOR:
            sys.exit(f"the portable build needs glibc {major}.{minor}; look for a newer library in portable.yml")
        say(f"this copy needs glibc {major}.{minor} or later")
        contents = Contents(
            version=version_of(build),
            platform=f"manylinux_{major}_{minor}_{os.uname().machine}",
            metadata=metadata(version_of(build)),
            files=sorted(for_everyone),
            staff_files=sorted(files_under(tree) - for_everyone),
        )
        (tree / CONTENTS_FILE).write_bytes(contents.encoded())
        yield tree
