"""Measures one of kernels/*.asc. Each takes x, y and a count, as its loop in `baseline` does."""
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Measurement


@dataclass(frozen=True)
class Kernel:
    name: str
    count: int  # a multiple of 10
    speed_up: float  # the target, against release 1.0.0
    checker: float  # the most that it may multiply the time by
    floats_each: int = 1
    blocks: int | None = None  # by default, `count`
    chip: str = "220x"

    def launch(self, image: Path, count: int, x: str, y: str) -> list[object]:
        return ["run", image, "--chip", self.chip, "--blocks", self.blocks or count,
                "--arg", x, "--arg", y, "--arg", f"u64:{count}"]

    def image(self, bench: Bench, kiln: Path) -> Path:
        image = bench.scratch / ("ours.elf" if kiln == bench.program else "theirs.elf")
        bench.command(kiln, "cc", f"tools/bench/kernels/{self.name}.asc", "--chip", self.chip,
                      "-o", image, repeats=1)
        return image

    def time(self, bench: Bench, kiln: Path, image: Path, count: int, *options: str) -> Measurement:
        buffer = f"scratch:{4 * self.floats_each * count}"
        return bench.command(kiln, *self.launch(image, count, buffer, buffer), *options)


def native_seconds(bench: Bench, kernel: Kernel, image: Path) -> float:
    """Also checks that Kiln gives what the native loop does."""
    floats = kernel.count * kernel.floats_each
    x, golden = bench.tensor("x.bin", (floats,), "float32"), bench.scratch / "golden.bin"
    seconds = bench.command(bench.build / "bench/baseline", "loop", kernel.name, x, golden).stdout
    bench.kiln(*kernel.launch(image, kernel.count, f"in:{x}",
                              f"out:f32:{floats}:{bench.scratch / 'y.bin'}"),
               "--expect", f"1:{golden}", "--atol", 1e-6, repeats=1)
    return float(seconds)


def measure(bench: Bench, kernel: Kernel) -> None:
    image = kernel.image(bench, bench.program)
    native = native_seconds(bench, kernel, image)
    whole = kernel.time(bench, bench.program, image, kernel.count)
    bench.ratio("kiln / a native loop", whole.seconds, native)
    if bench.other is not None:
        theirs = kernel.time(bench, bench.other, kernel.image(bench, bench.other), kernel.count)
        bench.ratio("the other build / this one", theirs.seconds, whole.seconds,
                    at_least=kernel.speed_up)
    unchecked = kernel.time(bench, bench.program, image, kernel.count, "--no-check")
    bench.ratio("checker on / off", whole.seconds, unchecked.seconds, at_most=kernel.checker)
    bench.growth(kernel.time(bench, bench.program, image, kernel.count // 10), whole)
