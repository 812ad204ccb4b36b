"""An Ascend C kernel, from source to the result on disk, with an empty cache and a full one."""
from harness import Bench

COUNT = 16384


def run(bench: Bench) -> None:
    x = bench.tensor("compile_x.bin", (COUNT,), "float32")
    command = (bench.build / "kiln", "run", "firmware/ascendc/add.cpp", "--blocks", 4,
               "--arg", f"in:{x}", "--arg", f"in:{x}",
               "--arg", f"out:f32:{COUNT}:{bench.scratch / 'compile_z.bin'}",
               "--arg", f"u64:{COUNT}")
    cache = {"KILN_CACHE_DIR": str(bench.scratch / "compile_cache")}
    cold = bench.command(*command, repeats=1, environment=cache)
    bench.row("add.cpp: compile and run", cold.seconds, "s", at_most=3)
    cached = bench.command(*command, repeats=5, environment=cache)
    bench.row("add.cpp: cached", cached.seconds, "s", at_most=0.2)
