"""A small kernel, from assembly source to the result on disk."""
import workloads
from harness import Bench


def run(bench: Bench) -> None:
    for name, command in (("add.s, 1024", workloads.add(bench, 1024, blocks=1)),
                          ("gemm.s, 64^3", workloads.gemm(bench, 64, 64, 64, blocks=1))):
        measured = bench.kiln(*command, repeats=10)
        bench.row(f"{name}: time", measured.seconds * 1000, "ms", at_most=50)
        bench.row(f"{name}: peak memory", measured.megabytes, "MB", at_most=100)
