"""Launches from Python: a small one, a large one against the command line, and many in a row."""
import json
import sys

import workloads
from harness import ROOT, Bench

SIZE = 2048


def run(bench: Bench) -> None:
    command_line = bench.kiln(*workloads.gemm(bench, SIZE, SIZE, SIZE), repeats=5)
    figures = json.loads(bench.command(
        sys.executable, ROOT / "tools/bench/python_launches.py", bench.scratch, repeats=1,
        environment={"PYTHONPATH": str(bench.build.resolve() / "python")}).stdout)
    bench.row("add.cpp, 1024: one launch, median", figures["small"] * 1000, "ms", at_most=2)
    bench.ratio(f"gemm.s, {SIZE}^3: Python / command line", figures["gemm"], command_line.seconds,
                at_most=1.1)
    bench.row("memory gained from launch 1,000 to 10,000", figures["growth"], "MB", at_most=2)
