"""Compiled scalar code with loads and stores, against qemu-aarch64."""
import json

from harness import Bench

ROUNDS = 200
SOURCES = "tools/bench/scalar"


def run(bench: Bench) -> None:
    program, digest, report = (bench.scratch / name for name in ("sort", "digest", "report"))
    bench.command("clang-19", "--target=aarch64-linux-gnu", "-O2", "-mgeneral-regs-only", "-static",
                  "-nostdlib", "-fuse-ld=lld", f"-DROUNDS={ROUNDS}", f'-DDIGEST="{digest}"',
                  f"{SOURCES}/linux.c", "-o", program, repeats=1)
    qemu = bench.command("qemu-aarch64", program)
    for kernel in ("on_stack", "in_gm"):
        launch = [f"{SOURCES}/kernel.asc", "--kernel", kernel, "--cores", "aiv",
                  "--arg", "scratch:4", "--arg", "scratch:8192"]
        words = [*launch, "--arg", f"u32:{ROUNDS}", "--expect", f"0:{digest}"]
        bench.kiln("profile", *words, "--no-check", "--report", report, repeats=1)
        millions = json.loads(report.read_text())["profile"]["instructions"] / 1e6
        measured = bench.kiln("run", *words)
        bench.ratio(f"{kernel}: kiln / qemu", measured.seconds, qemu.seconds)
        # Either 250 MIPS or three times qemu's time will do.
        target = min(250, millions / (3 * qemu.seconds))
        bench.row(f"{kernel}: speed", millions / measured.seconds, "MIPS",
                  at_least=target if kernel == "on_stack" else None,
                  detail=f"{millions:.0f} million instructions")
        bench.compare(kernel, measured, "run", *words, repeats=2)
        bench.ratio("checker on / off", measured.seconds,
                    bench.kiln("run", *words, "--no-check").seconds, at_most=1.5)
        bench.growth(bench.kiln("run", *launch, "--arg", f"u32:{ROUNDS // 10}"), measured)
