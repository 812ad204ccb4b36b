"""GetValue and SetValue on 2.6 million floats in UB, on 8 blocks."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("scalar_ub", 40 << 16, speed_up=6, checker=1.5, blocks=8))
