"""SiLU on 21 million floats in vector registers, on 8 blocks."""
from harness import Bench
from ordinary import Kernel, measure


def run(bench: Bench) -> None:
    measure(bench, Kernel("regvec", 20 << 20, speed_up=6, checker=1.25, blocks=8, chip="351x"))
