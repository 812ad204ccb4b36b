"""A grid-stride loop over 2.6 million floats, on 64 blocks of 1024 threads."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("simt", 40 << 16, speed_up=6, checker=1.5, blocks=64, chip="351x"))
