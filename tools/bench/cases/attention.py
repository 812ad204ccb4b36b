"""Flash attention, 2048 tokens and a head of 128, against NumPy on OpenBLAS, on one thread."""
import sys
from pathlib import Path

from harness import Bench

TOKENS, HEAD, BLOCKS = 2048, 128, 16
SCRATCH_PER_BLOCK = 491520


def launch(bench: Bench, inputs: list[Path], queries: int) -> list[object]:
    specs = [*(f"in:{path}" for path in inputs),
             f"out:f32:{queries}x{HEAD}:{bench.scratch / 'out.npy'}",
             f"scratch:{BLOCKS * SCRATCH_PER_BLOCK}", f"u64:{queries}", f"u64:{TOKENS}"]
    return ["run", "firmware/attention/flash.s", "--blocks", BLOCKS, "--threads", 1,
            *(f"--arg={spec}" for spec in specs)]


def run(bench: Bench) -> None:
    inputs = [bench.tensor(f"{name}.npy", (TOKENS, HEAD), "float16") for name in "qkv"]
    golden = bench.scratch / "golden.npy"
    baselines = [bench.command(sys.executable, "tools/bench/numpy_attention.py", *inputs, golden,
                               repeats=1, environment=bench.blas_environment(1)) for _ in range(5)]
    command = launch(bench, inputs, TOKENS)
    bench.kiln(*command, "--expect", f"3:{golden}", "--atol", 1e-3, repeats=1)
    measured = bench.kiln(*command, repeats=5)
    bench.ratio("kiln / NumPy, both whole processes", measured.seconds,
                min(baseline.seconds for baseline in baselines), at_most=2)
    bench.ratio("kiln / NumPy's work without its start-up", measured.seconds,
                min(float(baseline.stdout) for baseline in baselines), at_most=2)
    bench.compare("attention", measured, *command, repeats=5)
    bench.ratio("checker on / off", measured.seconds,
                bench.kiln(*command, "--no-check", repeats=5).seconds, at_most=1.25)
    inputs[0] = bench.tensor("long_q.npy", (10 * TOKENS, HEAD), "float16")
    bench.growth(measured, bench.kiln(*launch(bench, inputs, 10 * TOKENS)))
