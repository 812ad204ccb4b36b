"""GetValue and SetValue on 1.3 million floats in GM, on 8 blocks."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("scalar_gm", 20 << 16, speed_up=6, checker=1.5, blocks=8))
