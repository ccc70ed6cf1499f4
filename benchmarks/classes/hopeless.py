#!/usr/bin/env python3
"""Grades each kind of submission in hopeless.cu, and says for how long it held the card.

Each has a `kgrade grade` of its own. They run side by side and take turns on the card, whose lock is watched in
/proc/locks. Each starts a new worker, which in a class it would often be spared.
"""

import argparse
import csv
import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = Path(__file__).with_suffix(".cu").read_text()
KINDS = list(dict.fromkeys(kind.lower() for kind in re.findall(r"defined\((\w+)\)", SOURCE)))
POLL_SECONDS = 0.005


def card_holders() -> set[int]:
    locks = {path.stat().st_ino for path in Path("/dev/shm").glob("kgrade-card-*.lock")}
    held = re.findall(r"^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:(\d+)", Path("/proc/locks").read_text(), re.MULTILINE)
    return {int(process) for process, inode in held if int(inode) in locks}


def start_grading(place: Path, kind: str, options: argparse.Namespace) -> subprocess.Popen[bytes]:
    (place / kind).mkdir()
    (place / kind / "student.cu").write_text(f"#define {kind.upper()}\n{SOURCE}")
    command = [options.kgrade.resolve(), "grade", kind, "-a", "matmul", "--out", f"{kind}-results"]
    command += ["--course", "course", "--device", options.device]
    with (place / f"{kind}.log").open("w") as log:
        return subprocess.Popen(command, cwd=place, stdout=log, stderr=log)


def report(place: Path, kind: str, status: int, seconds: float) -> None:
    if status != 0:
        raise SystemExit((place / f"{kind}.log").read_text())
    with (place / f"{kind}-results/grades.csv").open() as table:
        row = next(csv.DictReader(table))
    print(f"{kind:28} {seconds:5.1f} s of the card; {row['verdict']}, {row['score']} points", flush=True)


def measure(place: Path, options: argparse.Namespace) -> None:
    for part in ("assignments", "reference", "datasets"):
        shutil.copytree(ROOT / part / "matmul", place / "course" / part / "matmul")
    running = {kind: start_grading(place, kind, options) for kind in options.kind or KINDS}
    held: dict[int, float] = defaultdict(float)
    before = time.monotonic()
    try:
        while running:
            time.sleep(POLL_SECONDS)
            now = time.monotonic()
            for process in card_holders():
                held[process] += now - before
            before = now
            for kind in [kind for kind, grader in running.items() if grader.poll() is not None]:
                grader = running.pop(kind)
                report(place, kind, grader.returncode, held[grader.pid])
    finally:
        for grader in running.values():
            grader.terminate()
            grader.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgrade", type=Path, default=ROOT / "build/kgrade")
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--kind", action="append", choices=KINDS, help="only this one; may be repeated")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the results")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep.resolve() if options.keep else Path(scratch), options)


if __name__ == "__main__":
    main()
