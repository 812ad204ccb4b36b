"""What a benchmark case works with.

A case is a file in cases/ with a docstring and a function `run(bench: Bench) -> None` that
measures Kiln and a baseline, and prints each figure with `bench.row`.
"""
import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MEGABYTE = 1 << 20
# OpenBLAS's kernels, and the CPU flag that each needs.
BLAS_KERNELS = {"Haswell": "avx2", "SkylakeX": "avx512vl", "Cooperlake": "avx512_bf16"}


class BenchError(Exception):
    """A command failed, or gave a wrong result."""


@dataclass(frozen=True)
class Measurement:
    """The best wall time of a whole process, and its peak memory."""

    seconds: float
    megabytes: float
    stdout: str


class Bench:
    def __init__(self, build: Path, scratch: Path, other: Path | None) -> None:
        self.build = build
        self.program = build / "kiln"
        self.other = other  # another build's `kiln`, to compare with
        self.scratch = scratch
        self.met = 0
        self.missed = 0

    def command(self, *words: object, repeats: int = 3,
                environment: dict[str, str] | None = None) -> Measurement:
        """Runs a command from the root of the source tree. It must exit with 0."""
        figures = self.scratch / "figures"
        line = [str(word) for word in words]
        runs = []
        for _ in range(repeats):
            done = subprocess.run([str(self.build / "bench/measure"), str(figures), *line],
                                  cwd=ROOT, env={**os.environ, **(environment or {})},
                                  capture_output=True, text=True)
            if done.returncode != 0:
                raise BenchError(f"{' '.join(line)}: exit status {done.returncode}\n{done.stderr}")
            seconds, kilobytes = map(float, figures.read_text().split())
            runs.append(Measurement(seconds, kilobytes / 1024, done.stdout))
        return min(runs, key=lambda run: run.seconds)

    def kiln(self, *words: object, repeats: int = 3) -> Measurement:
        return self.command(self.program, *words, repeats=repeats)

    def compare(self, what: str, ours: Measurement, *words: object, repeats: int = 3) -> None:
        """Runs the same `kiln` command on the other build, if there is one."""
        if self.other is not None:
            theirs = self.command(self.other, *words, repeats=repeats)
            self.ratio(f"{what}: the other build / this one", theirs.seconds, ours.seconds)

    def tensor(self, name: str, shape: tuple[int, ...], dtype: str) -> Path:
        """A file of seeded random numbers from -1 to 1: NumPy's format or raw, by its name."""
        path = self.scratch / name
        values = np.random.default_rng(list(name.encode())).random(shape, np.float32) * 2 - 1
        if path.suffix == ".npy":
            np.save(path, values.astype(dtype))
        else:
            values.astype(dtype).tofile(path)
        return path

    def row(self, what: str, value: float, unit: str = "x", *, at_most: float | None = None,
            at_least: float | None = None, detail: str = "") -> None:
        target = ""
        if at_most is not None or at_least is not None:
            met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
            bound = f"<= {at_most:.4g}" if at_most is not None else f">= {at_least:.4g}"
            target = f"{bound} {'met' if met else 'MISSED'}"
            self.met += met
            self.missed += not met
        print(f"  {what:<52}{value:9.2f} {unit:<5}{target:<16}{detail}".rstrip(), flush=True)

    def ratio(self, what: str, seconds: float, baseline: float, *, at_most: float | None = None,
              at_least: float | None = None) -> None:
        self.row(what, seconds / baseline, at_most=at_most, at_least=at_least,
                 detail=f"{seconds:.3f} s / {baseline:.3f} s")

    def growth(self, small: Measurement, large: Measurement) -> None:
        """`large` has ten times the work."""
        self.ratio("ten times the work: time", large.seconds, small.seconds, at_most=12)
        self.row("ten times the work: memory", large.megabytes / small.megabytes, at_most=12,
                 detail=f"{large.megabytes:.0f} MB / {small.megabytes:.0f} MB")

    def memory(self, what: str, run: Measurement, tensor_bytes: int) -> None:
        """The limit is 1.5 times the tensors plus 200 MB."""
        tensors = tensor_bytes / MEGABYTE
        self.row(f"{what}: peak memory", run.megabytes, "MB", at_most=1.5 * tensors + 200,
                 detail=f"tensors {tensors:.0f} MB")

    def _sgemm(self, size: int, repeats: int, environment: dict[str, str]) -> tuple[float, str]:
        kernel, seconds = self.command(self.build / "bench/baseline", "sgemm", size, repeats,
                                       repeats=1, environment=environment).stdout.split()
        return float(seconds), kernel

    @functools.cached_property
    def blas_kernel(self) -> str:
        """The fastest here. OpenBLAS falls back to a slow one on a CPU newer than itself."""
        flags = Path("/proc/cpuinfo").read_text().split()
        choices: list[dict[str, str]] = [{}]
        choices += [{"OPENBLAS_CORETYPE": name} for name, flag in BLAS_KERNELS.items()
                    if flag in flags]
        timed = [self._sgemm(1024, 5, {"OPENBLAS_NUM_THREADS": "1", **choice})
                 for choice in choices]
        seconds, kernel = min(timed)
        print(f"  (OpenBLAS runs its {kernel} kernel, {2 * 1024**3 / seconds / 1e9:.0f} GFLOP/s on "
              f"one thread; its own choice is {timed[0][1]})", flush=True)
        return kernel

    def blas_environment(self, threads: int) -> dict[str, str]:
        return {"OPENBLAS_CORETYPE": self.blas_kernel, "OPENBLAS_NUM_THREADS": str(threads)}

    def sgemm(self, size: int, threads: int, repeats: int = 3) -> float:
        """Seconds for the multiplication alone, with no start-up and no files."""
        return self._sgemm(size, repeats, self.blas_environment(threads))[0]
