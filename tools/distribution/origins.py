"""Which package a file came from, and under what licence."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Origin:
    package: str
    description: str
    licences: tuple[Path, ...]
    original: Path
    """The file as it was packaged. conda writes the builder's own paths into what it installs."""


@lru_cache
def conda_records(prefix: Path) -> list[dict[str, Any]]:
    return [json.loads(file.read_bytes()) for file in sorted((prefix / "conda-meta").glob("*.json"))]


def conda_origin(file: Path, prefix: Path) -> Origin | None:
    name = str(file.relative_to(prefix))
    record = next((record for record in conda_records(prefix) if name in record["files"]), None)
    if record is None:
        return None
    unpacked = Path(record["extracted_package_dir"])
    if not unpacked.is_dir():
        sys.exit(f"the licence of {record['name']} went with conda's cache; delete {prefix}, and make it again")
    found = [*unpacked.glob("info/licenses/**/*"), *unpacked.glob("share/licenses/**/*")]
    about = json.loads((unpacked / "info/about.json").read_bytes())
    source = about.get("dev_url") or about.get("home")
    description = f"{record['version']}, conda-forge's build {record['build']}; {record['license']}; source: {source}"
    return Origin(record["name"], description, tuple(path for path in found if path.is_file()), unpacked / name)


def debian_origins(files: list[Path]) -> dict[Path, Origin]:
    if not files or shutil.which("dpkg-query") is None:
        return {}
    # A package may list under /lib what lies under /usr/lib.
    by_name = {name: file for file in files for name in (str(file), str(file).replace("/usr/lib/", "/lib/"))}
    listed = subprocess.run(["dpkg-query", "--search", *by_name], capture_output=True, text=True, check=False)
    origins = {}
    for line in listed.stdout.splitlines():
        owner, _, name = line.partition(": ")
        package = owner.partition(":")[0]
        licence = Path("/usr/share/doc", package, "copyright")
        if name in by_name and licence.exists():
            origins[by_name[name]] = Origin(package, "the distribution's build", (licence,), by_name[name])
    return origins


def origins_of(files: list[Path]) -> dict[Path, Origin]:
    """Those that conda or dpkg knows. The files are real paths."""
    origins = {}
    for file in files:
        prefix = next((folder for folder in file.parents if (folder / "conda-meta").is_dir()), None)
        if prefix and (origin := conda_origin(file, prefix)):
            origins[file] = origin
    return {**debian_origins([file for file in files if file not in origins]), **origins}


def write_licences(origins: list[Origin], folder: Path) -> None:
    by_package = {origin.package: origin for origin in origins}
    folder.mkdir(parents=True)
    index = ["kgrade comes with these packages. The libraries in lib/kgrade are linked dynamically, and may be replaced.\n"]
    for package, origin in sorted(by_package.items()):
        index.append(f"{package}: {origin.description}")
        text = b"\n\n".join(file.read_bytes() for file in sorted(origin.licences))
        if not text:
            sys.exit(f"{package} has no licence to go with it")
        (folder / f"{package}.txt").write_bytes(text)
    (folder / "README").write_text("\n".join(index) + "\n")
