"""gemm.s and tscm.s against NumPy, from files to files."""
import numpy as np

from command_line import FIRMWARE, arguments, kiln, report_of

RUNS = {(1, 1, 1): (1, 24), (64, 64, 64): (1, 3, 24), (333, 517, 200): (1, 7, 24),
        (1024, 1024, 1024): (8, 24)}


def to_nz(matrix):
    padded = np.pad(matrix, [(0, -size % 16) for size in matrix.shape])
    return padded.reshape(len(padded), -1, 16).transpose(1, 0, 2)


random = np.random.default_rng(2)
for (m, n, k), block_counts in RUNS.items():
    a = random.uniform(-1, 1, (m, k)).astype("float16")
    b = random.uniform(-1, 1, (k, n)).astype("float16")
    bias = random.uniform(-1, 1, n).astype("float32")
    for name, array in dict(a=a, a_nz=to_nz(a), b=b, bias=bias).items():
        np.save(name, array)
    product = a.astype("float64") @ b.astype("float64")
    tail = arguments(f"out:f32:{m}x{n}:c.npy", f"u64:{m}", f"u64:{n}", f"u64:{k}")
    for kernel, inputs, golden in (("gemm", ["a", "b"], product),
                                   ("tscm", ["a_nz", "b", "bias"], product + bias)):
        for blocks in block_counts:
            done = kiln("run", FIRMWARE / f"matmul/{kernel}.s", "--blocks", blocks,
                        *arguments(*(f"in:{name}.npy" for name in inputs)), *tail)
            assert done.stderr == "", done.stderr
            np.testing.assert_allclose(np.load("c.npy"), golden, rtol=0, atol=1e-3)

square = arguments("scratch:2097152", "scratch:2097152", "scratch:4194304", *["u64:1024"] * 3)
overlapped, serial = (report_of("run", FIRMWARE / f"matmul/{name}.s", "--blocks", 4, *square)
                      for name in ("gemm", "gemm_serial"))
assert overlapped["cycles"] < 0.75 * serial["cycles"], (overlapped["cycles"], serial["cycles"])
