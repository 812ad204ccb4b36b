"""32,000 blocks, each of one row of 256 floats."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("blocks", 32_000, speed_up=4, checker=1.25, floats_each=256))
