"""200,000 rows of 256 bytes, each copied in and out by itself, on 48 blocks."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("gather", 200_000, speed_up=4, checker=1.25, floats_each=64, blocks=48))
