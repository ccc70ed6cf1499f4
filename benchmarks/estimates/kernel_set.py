#!/usr/bin/env python3
"""The kernels that the time estimate is fitted to and tried on. kernels.tsv lists them.

kernel_set.py write DIR [PATTERN]   writes each as DIR/NAME.cu, for `kgrade check`
kernel_set.py build DIR [PATTERN]   builds DIR/time_kernels, which prints their times on the card at hand
kernel_set.py record FILE CARD      puts what that printed in times.tsv, in the column CARD
"""

import argparse
import csv
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KERNELS_IN_A_UNIT = 40
# The kernels of one unit share its 64 KB of constant memory.
LARGE_CONSTANT = re.compile(r"__constant__ .*\[\d{4,}\]")
QUEUED_CALLS = {
    "cudaMalloc": "queued::allocate",
    "cudaFree": "queued::release",
    "cudaMemcpy": "cudaMemcpyAsync",
    "cudaMemcpyToSymbol": "queued::copy_to_symbol",
}


@dataclass(frozen=True)
class Kernel:
    name: str
    assignment: str
    source: str


def read_table(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", restval=""))


def read_kernels(pattern: str) -> list[Kernel]:
    kernels = []
    for row in read_table(HERE / "kernels.tsv"):
        if not re.search(pattern, row["name"]):
            continue
        macros = "".join(f"#define {macro.replace('=', ' ', 1)}\n" for macro in row["macros"].split())
        kernels.append(Kernel(row["name"], row["assignment"], macros + (ROOT / row["file"]).read_text()))
    return kernels


def unit_source(kernels: list[Kernel]) -> str:
    """Gives each kernel a namespace, so that one run of nvcc reads the CUDA headers for many."""
    includes = {line for kernel in kernels for line in re.findall(r"^#include <.*>", kernel.source, re.MULTILINE)}
    lines = [*sorted(includes), '#include "timed_kernel.cuh"']
    lines += [f"#define {name} {queued}" for name, queued in QUEUED_CALLS.items()]
    for kernel in kernels:
        lines += ["namespace " + re.sub(r"\W", "_", kernel.name) + " {", kernel.source]
        lines += [f'const bool enlisted = enlist("{kernel.name}", "{kernel.assignment}", solve);', "}"]
        lines += [f"#undef {name}" for name in re.findall(r"^#define (\w+)", kernel.source, re.MULTILINE)]
    return "\n".join(lines) + "\n"


def build(kernels: list[Kernel], folder: Path, architecture: str) -> None:
    together = [kernel for kernel in kernels if not LARGE_CONSTANT.search(kernel.source)]
    units = [together[at : at + KERNELS_IN_A_UNIT] for at in range(0, len(together), KERNELS_IN_A_UNIT)]
    units += [[kernel] for kernel in kernels if kernel not in together]
    sources = [folder / f"unit{number}.cu" for number in range(len(units))]
    for source, unit in zip(sources, units, strict=True):
        source.write_text(unit_source(unit))
    nvcc = ["nvcc", "-std=c++17", "-O3", f"-gencode=arch=compute_{architecture},code=sm_{architecture}"]

    def compiled(source: Path) -> str:
        output = folder / f"{source.stem}.o"
        subprocess.run([*nvcc, f"-I{HERE}", "-c", source, "-o", output], check=True)
        return str(output)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        objects = list(pool.map(compiled, [*sources, HERE / "time_kernels.cu"]))
    subprocess.run([*nvcc, *objects, "-o", folder / "time_kernels"], check=True)


def record(printed: Path, card: str) -> None:
    file = HERE / "times.tsv"
    rows = {(row["name"], row["case"]): row for row in read_table(file)} if file.exists() else {}
    for timed in read_table(printed):
        if timed["output"] != "right":
            raise SystemExit(f"{timed['name']} is wrong in {timed['case']}, so nothing is recorded")
        row = rows.setdefault((timed["name"], timed["case"]), {"name": timed["name"], "case": timed["case"]})
        row[card] = f"{float(timed['milliseconds']):.4g}"
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    with file.open("w", newline="") as table:
        writer = csv.DictWriter(table, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(row for _, row in sorted(rows.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    for name in ("write", "build"):
        action = actions.add_parser(name)
        action.add_argument("folder", type=Path)
        action.add_argument("pattern", nargs="?", default="", help="a regular expression for the kernels' names")
    actions.choices["build"].add_argument("--architecture", default="90")
    recording = actions.add_parser("record")
    recording.add_argument("file", type=Path)
    recording.add_argument("card")
    arguments = parser.parse_args()
    if arguments.action == "record":
        record(arguments.file, arguments.card)
        return

    kernels = read_kernels(arguments.pattern)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    if arguments.action == "build":
        build(kernels, arguments.folder, arguments.architecture)
        return
    for kernel in kernels:
        (arguments.folder / f"{kernel.name}.cu").write_text(kernel.source)


if __name__ == "__main__":
    main()
