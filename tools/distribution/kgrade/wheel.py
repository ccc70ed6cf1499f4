#!/usr/bin/env python3
"""Writes the kgrade that this file lies in as a wheel, and prints the wheel's path."""

from __future__ import annotations

import argparse
import base64
import csv
import hashlib
import io
import json
import stat
import sys
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

CONTENTS_FILE = "contents.json"


@dataclass(frozen=True)
class Contents:
    """What a tree was made with. Nothing that is written into it later, such as a course's secret, is listed."""

    version: str
    platform: str
    metadata: str
    files: list[str]
    staff_files: list[str]
    format: int = 1

    @staticmethod
    def of(tree: Path) -> Contents:
        return Contents(**json.loads((tree / CONTENTS_FILE).read_bytes()))

    def encoded(self) -> bytes:
        return json.dumps(asdict(self), indent=0).encode()


class WheelWriter:
    """The same files always give the same bytes."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.record: list[tuple[str, str, str]] = []

    def add(self, name: str, content: bytes, runs: bool = False) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = (stat.S_IFREG | (0o755 if runs else 0o644)) << 16
        self.archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        self.record.append((name, "sha256=" + digest, str(len(content))))

    def add_record(self, name: str) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([*self.record, (name, "", "")])
        self.add(name, text.getvalue().encode())


def write_wheel(tree: Path, folder: Path, students: bool) -> Path:
    contents = Contents.of(tree)
    if students:
        contents = replace(contents, staff_files=[])
    tag = f"py3-none-{contents.platform}"
    info = f"kgrade-{contents.version}.dist-info"
    wheel = folder / f"kgrade-{contents.version}-{tag}.whl"
    unfinished = wheel.with_suffix(".part")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with zipfile.ZipFile(unfinished, "w") as archive:
            writer = WheelWriter(archive)
            for name in contents.files + contents.staff_files:
                file = tree / name
                writer.add("kgrade/" + name, file.read_bytes(), runs=bool(file.stat().st_mode & stat.S_IXUSR))
            writer.add("kgrade/" + CONTENTS_FILE, contents.encoded())
            writer.add(info + "/METADATA", contents.metadata.encode())
            # As NVIDIA's wheels have it. On RHEL it would otherwise go to lib64, and they to lib.
            description = f"Wheel-Version: 1.0\nGenerator: kgrade\nRoot-Is-Purelib: true\nTag: {tag}\n"
            writer.add(info + "/WHEEL", description.encode())
            writer.add(info + "/entry_points.txt", b"[console_scripts]\nkgrade = kgrade.__main__:main\n")
            writer.add_record(info + "/RECORD")
        unfinished.replace(wheel)
    finally:
        unfinished.unlink(missing_ok=True)
    return wheel


def parse_request(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--students", action="store_true", help="leave out the references and examples")
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the wheel goes")
    return parser.parse_args()


if __name__ == "__main__":
    request = parse_request(__doc__)
    try:
        print(write_wheel(Path(__file__).resolve().parent, request.folder, request.students))
    except OSError as error:
        sys.exit(f"cannot write the wheel: {error}")
