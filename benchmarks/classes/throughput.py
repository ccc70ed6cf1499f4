#!/usr/bin/env python3
"""Times `kgrade grade` on a made-up class, from an empty cache, and watches its memory.

The class is a Canvas download of distinct submissions: the assignment's right examples in turn, and a wrong one in
every ten. On a card, it says how far the ratio moves between copies of one example. With --compile, it also
times `nvcc -c` alone on the same files with the same jobs. With --libwb, each is made into a whole libwb program.
"""

import argparse
import csv
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hopeless import card_holders

ROOT = Path(__file__).resolve().parents[2]
FIRST_ID = 1000
WRONG_EVERY = 10
REPORT_EVERY = 40
POLL_SECONDS = 0.1
# Reading all of /proc and counting the records would otherwise take a good part of a core from the class.
POLLS_PER_COUNT = 10
# Places in /proc/PID/stat, counted from the field after the command's name.
PARENT_FIELD = 1
RESIDENT_PAGES_FIELD = 21

LIBWB_MAIN = """
int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int m, n, k;
    float* a = (float*)wbImport(wbArg_getInputFile(args, 0), &m, &k);
    float* b = (float*)wbImport(wbArg_getInputFile(args, 1), &k, &n);
    float* c = (float*)malloc(sizeof(float) * m * n);
    wbLog(TRACE, "a is ", m, " x ", k);
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, sizeof(float) * m * k);
    cudaMalloc(&device_b, sizeof(float) * k * n);
    cudaMalloc(&device_c, sizeof(float) * m * n);
    cudaMemcpy(device_a, a, sizeof(float) * m * k, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b, sizeof(float) * k * n, cudaMemcpyHostToDevice);
    launch(device_a, device_b, device_c, m, n, k);
    cudaMemcpy(c, device_c, sizeof(float) * m * n, cudaMemcpyDeviceToHost);
    cudaFree(device_a), cudaFree(device_b), cudaFree(device_c);
    wbSolution(args, c, m, n);
    free(a), free(b), free(c);
}
"""


def as_libwb_program(solution: str) -> str:
    return "#include <wb.h>\n" + solution.replace("solve(", "launch(") + LIBWB_MAIN


def example_for(assignment: str, number: int) -> Path:
    examples = ROOT / "assignments" / assignment / "examples"
    wrong_so_far, place_in_group = divmod(number, WRONG_EVERY)
    if place_in_group == WRONG_EVERY - 1:
        wrong = sorted((examples / "wrong").glob("*.cu"))
        return wrong[wrong_so_far % len(wrong)]
    right = sorted(examples.glob("*.cu"))
    return right[(number - wrong_so_far) % len(right)]


def make_class(place: Path, assignment: str, students: int, libwb: bool) -> dict[str, str]:
    """Returns the verdict that each id should get."""
    for part in ("assignments", "reference", "datasets"):
        shutil.copytree(ROOT / part / assignment, place / "course" / part / assignment)
    (place / "sources").mkdir()
    verdicts = {}
    with zipfile.ZipFile(place / "submissions.zip", "w") as download:
        for number in range(students):
            example = example_for(assignment, number)
            # A kernel of its own, so that no cache could serve one submission with another's build.
            text = example.read_text() + f"\n__global__ void sign(int* at) {{ *at = {number}; }}\n"
            name = f"student{number}_{FIRST_ID + number}_{70000 + number}_{'template' if libwb else 'kernel'}.cu"
            if libwb:
                text = as_libwb_program(text)
            download.writestr(name, text)
            (place / "sources" / name).write_text(text)
            verdicts[str(FIRST_ID + number)] = "fail" if example.parent.name == "wrong" else "pass"
    return verdicts


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def megabytes(process: int, field: str) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith(field)), 0)


def tree_megabytes(process: int) -> float:
    """Resident in a process and all under it; what they share counts more than once."""
    children: dict[int, list[int]] = {}
    resident: dict[int, float] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        children.setdefault(int(fields[PARENT_FIELD]), []).append(int(stat.parent.name))
        resident[int(stat.parent.name)] = int(fields[RESIDENT_PAGES_FIELD]) * resource.getpagesize() / 2**20
    family = [process]
    for member in family:
        family.extend(children.get(member, []))
    return sum(resident.get(member, 0) for member in family)


def time_grading(place: Path, options: argparse.Namespace) -> tuple[float, float]:
    command = [options.kgrade, "grade", "submissions.zip", "-a", options.assignment, "--out", "results"]
    command += ["--course", "course", "--device", options.device]
    if options.jobs:
        command += ["--jobs", str(options.jobs)]
    if options.unconfined:
        command += ["--unconfined"]
    start, cpu = time.monotonic(), children_cpu_seconds()
    grader = subprocess.Popen(command, cwd=place, env=os.environ | {"KGRADE_CACHE": str(place / "cache")})
    own = tree = 0.0
    milestone = REPORT_EVERY
    held: list[bool] = []

    def report(label: str) -> int:
        done = len(list(place.glob("results/store/results/*/*.json")))
        seconds = time.monotonic() - start
        if label or done >= milestone:
            print(
                f"{label or 'so far'}: {done} in {seconds:.1f} s, {seconds / max(done, 1):.3f} s each; "
                f"peak memory {own:.0f} MB in kgrade, {tree:.0f} MB with its children; "
                f"a card was held for {statistics.mean(held or [0]):.0%} of the time",
                flush=True,
            )
        return done

    while grader.poll() is None:
        own = max(own, megabytes(grader.pid, "VmHWM"))
        held.append(grader.pid in card_holders())
        if len(held) % POLLS_PER_COUNT == 0:
            tree = max(tree, tree_megabytes(grader.pid))
            milestones_passed = report("") // REPORT_EVERY
            milestone = (milestones_passed + 1) * REPORT_EVERY
        if time.monotonic() - start > options.timeout:
            grader.terminate()
            report("cut short")
            grader.wait()
            raise SystemExit(1)
        time.sleep(POLL_SECONDS)
    report("graded")
    if grader.returncode != 0:
        raise SystemExit(grader.returncode)
    return time.monotonic() - start, children_cpu_seconds() - cpu


def time_compiling(place: Path, jobs: int) -> tuple[float, float]:
    def compile_one(source: Path) -> None:
        command = ["nvcc", "-O3", "-arch=sm_80", "-c", str(source), "-o", str(source.with_suffix(".o"))]
        command += ["-I", str(ROOT / "student_template/libwb"), "-DKGRADE_JUDGES_LIBWB"]
        subprocess.run(command, check=False, capture_output=True)

    start, cpu = time.monotonic(), children_cpu_seconds()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(compile_one, sorted((place / "sources").glob("*.cu"))))
    return time.monotonic() - start, children_cpu_seconds() - cpu


def report_ratios(place: Path, assignment: str) -> None:
    ratios = defaultdict(list)
    for record in place.glob("results/store/results/*/*.json"):
        if ratio := json.loads(record.read_text())["ratio"]:
            ratios[example_for(assignment, int(record.parent.name) - FIRST_ID).name].append(ratio)
    for example, copies in sorted(ratios.items()):
        if len(copies) > 1:
            mean = statistics.mean(copies)
            print(f"{example}: ratio {mean:.4f}, deviation {statistics.stdev(copies) / mean:.2%} in {len(copies)}")


def measure(place: Path, options: argparse.Namespace) -> None:
    expected = make_class(place, options.assignment, options.students, options.libwb)
    seconds, cpu = time_grading(place, options)
    with (place / "results/grades.csv").open() as table:
        verdicts = {row["id"]: row["verdict"] for row in csv.DictReader(table)}
    print(f"{dict(Counter(verdicts.values()))}; {cpu:.0f} processor seconds")
    report_ratios(place, options.assignment)
    if verdicts != expected:
        raise SystemExit(f"wrong verdicts for {[key for key in expected if verdicts.get(key) != expected[key]]}")
    if options.compile:
        bare, bare_cpu = time_compiling(place, options.jobs or len(os.sched_getaffinity(0)))
        print(f"compiled alone in {bare:.1f} s and {bare_cpu:.0f} processor seconds")
        print(f"grading takes {seconds / bare:.2f} times as long, and {cpu / bare_cpu:.2f} times the processor time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgrade", type=Path, default=ROOT / "build/kgrade")
    parser.add_argument("--assignment", default="matmul")
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=3600, help="seconds after which to report and stop")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--libwb", action="store_true")
    parser.add_argument("--unconfined", action="store_true", help="for a host without Landlock")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the class and its results")
    options = parser.parse_args()
    if options.libwb and options.assignment != "matmul":
        parser.error("--libwb is for matmul")
    options.kgrade = options.kgrade.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep.resolve() if options.keep else Path(scratch), options)


if __name__ == "__main__":
    main()
