"""Cycles and bits do not depend on threads, the checker or --timing-only; overlap pays."""
import json
import os
import subprocess
from pathlib import Path

FIRMWARE = Path(os.environ["ROOT"], "firmware")


def kiln(*words):
    return subprocess.run([os.environ["KILN"], "run", *map(str, words), "--report", "r.json"],
                          capture_output=True, text=True)


def cycles(*words):
    done = kiln(*words)
    assert done.returncode == 0, done.stderr
    return json.loads(Path("r.json").read_text())["cycles"]


for case in ("matmul/gemm.toml", "attention/flash.toml", "mixed/matmul_lrelu.toml"):
    options = (["--threads", 1], ["--threads", 2], ["--no-check"], ["--timing-only"])
    assert len({cycles(FIRMWARE / case, *option) for option in options}) == 1, case

fused, unfused = (cycles(FIRMWARE / "devices/matmul_all_reduce.toml", "--case", name + "/220x")
                  for name in ("fused", "unfused"))
print("fused", fused, "unfused", unfused)
assert fused < unfused

# A loaded value may be computed with and stored, but not steer.
PREFIX = """.kernel k, aiv, x:ptr
    copy_gm_to_ubuf 0, x0, 1, 1
    set_flag mte2, s, 0
    wait_flag mte2, s, 0
    mov x2, #0
    ldr x1, [x2]
    add x1, x1, #1
    str x1, [sp, #-16]!
    ldr x3, [sp], #16
"""
for use, complaint in (("str x3, [x2]", None), ("mov x3, #0; cbz x3, 1f", None),
                       ("cmp x3, #4; b.eq 1f", "control flow"), ("ldr x1, [x3]", "an address"),
                       ("copy_gm_to_ubuf 64, x0, 1, x3", "an operand of copy_gm_to_ubuf")):
    Path("k.s").write_text(f"{PREFIX}{use}\n1: ret\n")
    done = kiln("k.s", "--arg", "scratch:64", "--timing-only")
    assert done.returncode == (2 if complaint else 0), (use, done.stderr)
    if complaint:
        assert f"k.s:10: error: on aiv0, {complaint} depends on payload data" in done.stderr
