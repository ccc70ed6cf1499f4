#!/usr/bin/env python3
"""Compare the emulator's sector and bank-conflict counts with ncu's, on example kernels.

sectors.py card > ncu.tsv           needs a GPU, nvcc and ncu
sectors.py compare KGRADE ncu.tsv   prints a Markdown table; fails if a sector count is more than 5% off
"""

import csv
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHAPES = {
    "add": {"rows": 130, "cols": 203},
    "matmul": {"m": 139, "n": 268, "k": 68},
    "gemv": {"rows": 300, "cols": 1027},
    "conv3d": {"depth": 19, "height": 21, "width": 68},
}
EXAMPLES = [
    "add/naive", "add/coalesced", "add/vectorised",
    "matmul/naive", "matmul/tiled", "matmul/register_tiles", "matmul/vectorised",
    "gemv/naive", "gemv/warp_per_row", "gemv/block_per_row",
    "conv3d/naive", "conv3d/halo_threads", "conv3d/tiled", "conv3d/marching",
]  # fmt: skip
METRICS = {
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "bank_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
}


def source_of(example: str) -> Path:
    assignment, name = example.split("/")
    return HERE.parents[1] / "assignments" / assignment / "examples" / f"{name}.cu"


def shape_of(example: str) -> dict[str, int]:
    return SHAPES[example.split("/")[0]]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(example: str, folder: str) -> str:
    program = f"{folder}/{example.replace('/', '_')}"
    flags = ["-std=c++17", "-O3", "-arch=native", f"-DHOST_MASK={int(example.startswith('conv3d'))}"]
    output_of(["nvcc", *flags, "-include", str(source_of(example)), str(HERE / "one_call.cu"), "-o", program])
    return program


def measure_on_card() -> None:
    print("example", *METRICS, sep="\t")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        for example, program in zip(EXAMPLES, pool.map(lambda name: build(name, folder), EXAMPLES)):
            options = ["--csv", "--print-units", "base", "--clock-control", "none", "--metrics"]
            sizes = map(str, shape_of(example).values())
            text = output_of(["ncu", *options, ",".join(METRICS.values()), program, *sizes])
            totals = dict.fromkeys(METRICS.values(), 0)
            for row in csv.DictReader(line for line in text.splitlines() if line.startswith('"')):
                totals[row["Metric Name"]] += int(row["Metric Value"].replace(",", ""))
            print(example, *totals.values(), sep="\t", flush=True)


def compare(kgrade: str, table: str) -> bool:
    print("| example | load sectors | ncu | store sectors | ncu | bank conflicts (estimate) | ncu |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    agree = True
    for card in csv.DictReader(Path(table).read_text().splitlines(), delimiter="\t"):
        example = card["example"]
        shape = ",".join(f"{name}={size}" for name, size in shape_of(example).items())
        command = [kgrade, "check", str(source_of(example)), "--device", "cpu", "--shape", shape, "--json"]
        lines = [line for kernel in json.loads(output_of(command))["profiles"] for line in kernel["lines"]]
        counts = {name: (sum(line[name] for line in lines), int(card[name])) for name in METRICS}
        print(f"| {example} |", " | ".join(f"{ours:,} | {theirs:,}" for ours, theirs in counts.values()), "|")
        sectors = (counts["load_sectors"], counts["store_sectors"])
        agree = agree and all(abs(ours - theirs) <= 0.05 * theirs for ours, theirs in sectors)
    return agree


if __name__ == "__main__":
    if sys.argv[1:] == ["card"]:
        measure_on_card()
    elif len(sys.argv) == 4 and sys.argv[1] == "compare":
        sys.exit(0 if compare(sys.argv[2], sys.argv[3]) else 1)
    else:
        sys.exit(__doc__)
