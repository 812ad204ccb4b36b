"""add.s, 16M fp32 on 48 blocks, against a native loop that reads and writes the same files."""
import filecmp

import workloads
from harness import Bench, BenchError

COUNT = 16 << 20


def run(bench: Bench) -> None:
    command = workloads.add(bench, COUNT)
    x, y, z, golden = (bench.scratch / f"{name}.bin" for name in ("x", "y", "z", "golden"))
    native = bench.command(bench.build / "bench/baseline", "add", x, y, golden, repeats=5)
    unchecked = bench.kiln(*command, "--no-check", repeats=5)
    checked = bench.kiln(*command, repeats=5)
    if not filecmp.cmp(z, golden, shallow=False):
        raise BenchError("add.s differs from the native loop")
    bench.ratio("kiln / native", checked.seconds, native.seconds, at_most=1.5)
    bench.ratio("checker on / off", checked.seconds, unchecked.seconds, at_most=1.25)
    bench.memory("16M", checked, 3 * 4 * COUNT)
