"""gemm.s on 24 blocks, checked and timed, against OpenBLAS sgemm."""
import numpy as np

import workloads
from harness import Bench, BenchError


def verified_output(bench: Bench) -> bytes:
    a, b, c = (np.load(bench.scratch / f"{name}.npy") for name in "abc")
    rows = slice(None, None, 97)
    if not np.allclose(c[rows], a[rows].astype("float32") @ b.astype("float32"), atol=1e-2):
        raise BenchError("gemm.s differs from NumPy")
    return bytes(c.tobytes())


def run(bench: Bench) -> None:
    small = bench.kiln(*workloads.gemm(bench, 2048, 2048, 2048), "--threads", 1)
    bench.ratio("2048^3, one thread / sgemm", small.seconds, bench.sgemm(2048, 1), at_most=4)

    command = workloads.gemm(bench, 4096, 4096, 4096)
    one = bench.kiln(*command, "--threads", 1)
    bits = verified_output(bench)
    two = bench.kiln(*command, "--threads", 2)
    if verified_output(bench) != bits:
        raise BenchError("one thread and two give different bits")
    unchecked = bench.kiln(*command, "--threads", 1, "--no-check")
    bench.ratio("4096^3, one thread / sgemm", one.seconds, bench.sgemm(4096, 1), at_most=1.4)
    bench.ratio("4096^3, two threads / sgemm", two.seconds, bench.sgemm(4096, 2), at_most=1.4)
    bench.ratio("4096^3, one thread / two (same bits)", one.seconds, two.seconds, at_least=1.6)
    bench.ratio("4096^3, checker on / off", one.seconds, unchecked.seconds, at_most=1.25)
    bench.compare("4096^3, one thread", one, *command, "--threads", 1)
    bench.memory("4096^3", two, 4096 * 4096 * (2 + 2 + 4))
    bench.growth(bench.kiln(*workloads.gemm(bench, 410, 4096, 4096), "--threads", 1), one)
