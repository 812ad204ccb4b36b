"""Prints the figures of cases/python.py as JSON. Its argument is the folder of a.npy and b.npy."""
import json
import mmap
import statistics
import sys
import timeit
from pathlib import Path

import numpy as np

import kiln


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20


def main(folder: Path) -> None:
    add = kiln.load("firmware/ascendc/add.cpp").add
    x, y, z = np.ones((3, 1024), np.float32)
    seconds = timeit.repeat(lambda: add(x, y, z, 1024), number=1, repeat=1000)
    before = resident_megabytes()
    timeit.timeit(lambda: add(x, y, z, 1024), number=9000)
    growth = resident_megabytes() - before

    a, b = np.load(folder / "a.npy"), np.load(folder / "b.npy")
    c = np.zeros(a.shape, np.float32)
    large = timeit.repeat(
        lambda: kiln.load("firmware/matmul/gemm.s").gemm[24](a, b, c, *[len(a)] * 3),
        number=1, repeat=5)
    if not np.array_equal(c, np.load(folder / "c.npy")):
        raise SystemExit("Python and the command line give different products")
    print(json.dumps({"small": statistics.median(seconds), "growth": growth, "gemm": min(large)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
