"""A timing-only 8192^3 gemm.s on the whole chip, against OpenBLAS multiplying it on all threads."""
import os

from harness import Bench

SIZE = 8192


def run(bench: Bench) -> None:
    arguments = [*(f"scratch:{SIZE * SIZE * width}" for width in (2, 2, 4)), *[f"u64:{SIZE}"] * 3]
    measured = bench.kiln("run", "firmware/matmul/gemm.s", "--blocks", 24, "--timing-only",
                          *(f"--arg={argument}" for argument in arguments), repeats=2)
    baseline = bench.sgemm(SIZE, len(os.sched_getaffinity(0)), repeats=1)
    bench.ratio("kiln / sgemm", measured.seconds, baseline, at_most=1)
    bench.row("peak memory", measured.megabytes, "MB", at_most=1024)
