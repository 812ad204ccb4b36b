"""gemm.s and tscm.s match NumPy from one ELF on both chips, and double buffering saves cycles."""
import json
import os
import subprocess
from pathlib import Path

import numpy as np

KILN = os.environ["KILN"]
FIRMWARE = Path(os.environ["ROOT"]) / "firmware"
rng = np.random.default_rng(1)


def run(kernel, chip, blocks, *arguments):
    command = [KILN, "run", kernel, "--chip", chip, "--blocks", str(blocks), "--report", "r.json"]
    for argument in arguments:
        command += ["--arg", argument]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    report = json.loads(Path("r.json").read_text())
    assert report["findings"] == [], report["findings"]
    return report["cycles"]


def to_nz(matrix):
    padded = np.pad(matrix, [(0, -size % 16) for size in matrix.shape])
    return padded.reshape(len(padded), -1, 16).transpose(1, 0, 2).copy()


for name in ("gemm", "tscm"):
    subprocess.run([KILN, "as", FIRMWARE / f"matmul/{name}.s", "-o", f"{name}.elf"], check=True)

for m, n, k, counts in [(1, 1, 1, [1, 24]), (64, 64, 64, [1, 5]), (333, 517, 200, [1, 24]),
                        (1024, 1024, 1024, [5])]:
    a = rng.uniform(-1, 1, (m, k)).astype(np.float16)
    b = rng.uniform(-1, 1, (k, n)).astype(np.float16)
    bias = rng.uniform(-1, 1, n).astype(np.float32)
    for name, array in {"a": a, "a_nz": to_nz(a), "b": b, "bias": bias}.items():
        np.save(f"{name}.npy", array)
    product = a.astype(np.float64) @ b.astype(np.float64)
    rest = [f"out:f32:{m}x{n}:c.npy", f"u64:{m}", f"u64:{n}", f"u64:{k}"]
    for kernel, inputs, golden in [("gemm.elf", ["a", "b"], product),
                                   ("tscm.elf", ["a_nz", "b", "bias"], product + bias)]:
        results = []
        for blocks in counts:
            for chip in ("220x", "351x"):
                run(kernel, chip, blocks, *[f"in:{name}.npy" for name in inputs], *rest)
                results.append(np.load("c.npy"))
        np.testing.assert_allclose(results[0], golden, atol=1e-3)
        assert all(np.array_equal(result, results[0]) for result in results), (kernel, m, n, k)

zeros = ["scratch:2097152"] * 3
for kernel, sizes in [("matmul/gemm", ["u64:256", "u64:512", "u64:1024"]),
                      ("vector/add", ["u64:200000"])]:
    overlapped = run(FIRMWARE / f"{kernel}.s", "220x", 1, *zeros, *sizes)
    serial = run(FIRMWARE / f"{kernel}_serial.s", "220x", 1, *zeros, *sizes)
    assert overlapped < 0.8 * serial, (kernel, overlapped, serial)
