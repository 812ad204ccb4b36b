"""Emulated time and traffic of the tuned firmware on 220x: the figures of docs/tuning.md."""
import json
import os
from typing import Any

from harness import MEGABYTE, Bench

LADDER = ["gemm_serial", "gemm", "gemm_swizzled", "gemm_expert"]
# The largest size takes two minutes, so it has to be asked for.
SIDES = [2048, 4096, 16384] if os.environ.get("LARGE") else [2048, 4096]


def model(bench: Bench, verb: str, kernel: str, blocks: int, buffers: list[int], sizes: list[int],
          *options: str) -> Any:
    """The report of a timing-only run."""
    report = bench.scratch / "tuning.json"
    specs = [f"scratch:{size}" for size in buffers] + [f"u64:{size}" for size in sizes]
    bench.kiln(verb, f"firmware/{kernel}.s", "--blocks", blocks, "--timing-only", "--no-check",
               "--report", report, *options, *[f"--arg={spec}" for spec in specs], repeats=1)
    return json.loads(report.read_text())


def show(bench: Bench, what: str, report: Any, pipe: str, more: str = "") -> None:
    busy = report["pipes"][pipe]["busy_us"] / report["time_us"]
    bench.row(what, report["time_us"], "us", detail=f"{pipe} busy {busy:.0%}{more}")


def run(bench: Bench) -> None:
    for side in SIDES:
        for kernel in LADDER:
            area = side * side
            show(bench, f"{kernel}, {side} cubed",
                 model(bench, "run", f"matmul/{kernel}", 24, [2 * area, 2 * area, 4 * area],
                       [side] * 3), "m")
    queries, keys = 3072, 4096
    for kernel in ("flash_serial", "flash"):
        buffers = [queries * 256, keys * 256, keys * 256, queries * 512, 24 * 491520]
        show(bench, f"{kernel}, {queries} x {keys}",
             model(bench, "run", f"attention/{kernel}", 24, buffers, [queries, keys]), "v")
    pixels = 112 * 112
    for form in ("input", "weight", "output"):
        report = model(bench, "profile", f"conv/{form}_stationary", 8,
                       [pixels * 128, 576 * 256, pixels * 512], [112, 112])
        gm = report["profile"]["memory"][0]
        show(bench, f"{form}-stationary convolution", report, "mte2",
             f", GM read {gm['read'] / MEGABYTE:.2f} MB, written {gm['written'] / MEGABYTE:.2f} MB")
    for kernel in ("depthwise_refetch", "depthwise"):
        show(bench, kernel, model(bench, "run", f"conv/{kernel}", 8,
                                  [114 * 114 * 256, 9 * 256, pixels * 256], [114, 114]), "v")
    for piece, name in enumerate(("pixel", "line", "window")):
        show(bench, f"strided HWC, a load for each {name}",
             model(bench, "run", "conv/strided_hwc", 1, [pixels * 128, 65536], [112, 3, 11],
                   f"-DPIECE={piece}"), "mte2")
    for kernel in ("bank_conflict", "bank_conflict_fix"):
        show(bench, kernel, model(bench, "run", f"vector/{kernel}", 1, [32768] * 3, [64]), "v")
    for kernel in ("add_serial", "add"):
        show(bench, f"{kernel}, 2^20 elements",
             model(bench, "run", f"vector/{kernel}", 8, [1 << 22] * 3, [1 << 20]), "mte2")
