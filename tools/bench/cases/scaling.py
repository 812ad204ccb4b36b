"""Ten times the work, and ten times the cores with the same work on each."""
import workloads
from harness import Bench, Measurement


def compare(bench: Bench, what: str, small: Measurement, large: Measurement) -> None:
    bench.ratio(f"{what}: time", large.seconds, small.seconds, at_most=10)
    bench.row(f"{what}: memory", large.megabytes / small.megabytes, at_most=10,
              detail=f"{large.megabytes:.0f} MB / {small.megabytes:.0f} MB")


def run(bench: Bench) -> None:
    compare(bench, "add.s, 32M / 3.2M",
            *(bench.kiln(*workloads.add(bench, count)) for count in (3_200_000, 32_000_000)))
    compare(bench, "gemm.s, 10240 / 1024 rows",
            *(bench.kiln(*workloads.gemm(bench, rows, 1536, 2048)) for rows in (1024, 10240)))
    compare(bench, "add.s, 40 / 4 blocks",
            *(bench.kiln(*workloads.add(bench, blocks << 19, blocks)) for blocks in (4, 40)))
    compare(bench, "gemm.s, 20 / 2 blocks",
            *(bench.kiln(*workloads.gemm(bench, blocks * 512, 1024, 2048, blocks))
              for blocks in (2, 20)))
