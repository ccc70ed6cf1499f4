#!/usr/bin/env python3
"""Times a `kgrade grade` that has nothing left to run, and an export, for classes of growing size.

The class is a Moodle download with a worksheet that has groups. Half of the students hand in by themselves, and the
rest in groups. Only one upload is really run: everyone's records are copies of its records. With --parts the lab is that
many copies of the assignment.
"""

import argparse
import csv
import json
import resource
import shutil
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ASSIGNMENT = "add"
GROUP_SIZE = 4
SOLUTION = ROOT / "assignments" / ASSIGNMENT / "examples/flat.cu"
GRADE = ["grade", "-a", ASSIGNMENT, "--course", "../course", "--device", "cpu", "--out", "results"]


def write_course(kgrade: str, course: Path, parts: list[str]) -> None:
    for folder in ("assignments", "reference"):
        for part in parts:
            shutil.copytree(ROOT / folder / ASSIGNMENT, course / folder / part)
    if parts == [ASSIGNMENT]:
        shutil.copytree(ROOT / "datasets" / ASSIGNMENT, course / "datasets" / ASSIGNMENT)
        return
    subprocess.run([kgrade, "dataset", "generate"], cwd=course, check=True, capture_output=True)
    entries = ", ".join(f'{{ name = "{part}" }}' for part in parts)
    lab = course / "assignments" / ASSIGNMENT / "lab.toml"
    lab.parent.mkdir()
    lab.write_text(f'format = 1\ntitle = "Copies"\nparts = [{entries}]\n')


def write_class(place: Path, students: int, parts: list[str]) -> None:
    place.mkdir()
    solution = SOLUTION.read_text()
    with zipfile.ZipFile(place / "download.zip", "w") as download, (place / "worksheet.csv").open("w") as table:
        worksheet = csv.writer(table)
        worksheet.writerow(["Identifier", "Full name", "Email address", "Group", "Grade", "Maximum Grade"])
        for number in range(students):
            team, place_in_team = divmod(number, GROUP_SIZE)
            name, group = f"Student {number}", f"Team {team}"
            worksheet.writerow([f"Participant {number}", name, f"student{number}@example.edu", group, "", "100"])
            if team % 2 == 0:
                owner = f"{name}_{number}"
            elif place_in_team == 0:
                owner = f"{group}_{team}"
            else:
                continue
            for part in parts:
                download.writestr(f"{owner}_assignsubmission_file/{part}.cu", f"{solution}// {owner} {part}\n")


def sources_in(results: Path, part: str) -> dict[str, str]:
    """The digest of each student's source."""
    students = json.loads((results / "store/class.json").read_text())["students"]
    return {one["id"]: (one["parts"][part] if "parts" in one else one)["source"] for one in students}


def copy_records(real: Path, results: Path, part: str) -> None:
    subfolder = "." if part == ASSIGNMENT else part
    [(owner, digest)] = sources_in(real, part).items()
    [record] = (real / "store/results" / owner / subfolder).glob("*.json")
    text = record.read_text()
    for student, source in sources_in(results, part).items():
        folder = results / "store/results" / student / subfolder
        folder.mkdir(parents=True)
        (folder / record.name).write_text(text.replace(digest, source))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], place: Path, expected: str) -> str:
    start, processor = time.monotonic(), processor_seconds()
    ran = subprocess.run(command, cwd=place, check=False, capture_output=True, text=True)
    if ran.returncode != 0 or expected not in ran.stderr:
        raise SystemExit(f"{command[1]} did not say '{expected}':\n{ran.stderr}")
    return f"{time.monotonic() - start:.2f} s ({processor_seconds() - processor:.2f} s of processor time)"


def measure(kgrade: str, place: Path, students: int, parts: list[str], real: Path) -> None:
    write_class(place, students, parts)
    grade = [kgrade, *GRADE, "download.zip", "--roster", "worksheet.csv"]
    # With a launcher that starts nothing, the class is taken in and nobody is run.
    subprocess.run([*grade, "--launcher", "true", "--shards", "1"], cwd=place, check=False, capture_output=True)
    for part in parts:
        copy_records(real, place / "results", part)
    subprocess.run([kgrade, "report", "results"], cwd=place, check=True, capture_output=True)

    resume = timed(grade, place, f"0 submissions to run; {students} up to date")
    export = [kgrade, "export", "results", "--to", "moodle", "--template", "worksheet.csv", "--partial"]
    print(f"{students} students: resume {resume}, export {timed(export, place, f'{students} grades')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgrade", type=Path, default=ROOT / "build/kgrade")
    parser.add_argument("--students", type=int, nargs="+", default=[1000, 4000])
    parser.add_argument("--parts", type=int, default=1)
    options = parser.parse_args()
    kgrade = str(options.kgrade.resolve())
    parts = [ASSIGNMENT] if options.parts == 1 else [f"part{number}" for number in range(options.parts)]
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(scratch)
        write_course(kgrade, place / "course", parts)
        write_class(place / "real", 1, parts)
        subprocess.run([kgrade, *GRADE, "download.zip"], cwd=place / "real", check=True, capture_output=True)
        for students in options.students:
            measure(kgrade, place / str(students), students, parts, place / "real/results")


if __name__ == "__main__":
    main()
