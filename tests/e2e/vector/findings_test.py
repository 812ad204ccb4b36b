"""What the vector unit reports, each case beside a twin that must stay silent."""
import json
import os
import subprocess

import numpy as np

PROLOGUE = """.kernel k, aiv
    vector_dup.f32 0, 0, repeat=64
    pipe_barrier v
"""
RESET = "\nsreg_set mask_low, -1\nsreg_set mask_mode, 0"
TOP = 192 * 1024


def findings(body, chip="220x", options=()):
    with open("k.s", "w") as source:
        source.write(f"{PROLOGUE}{body}{RESET}\nret\n")
    done = subprocess.run([os.environ["KILN"], "run", "k.s", "--chip", chip, "--report", "r.json",
                           *options], capture_output=True, text=True)
    assert done.returncode != 2, done.stderr
    with open("r.json") as report:
        return json.load(report)["findings"]


def check(kind, words, wrong, twin, twin_chip="220x"):
    found = findings(wrong)
    assert [f["kind"] for f in found] == [kind] and words in found[0]["message"], (wrong, found)
    assert findings(twin, twin_chip) == [], (twin, findings(twin, twin_chip))


def gather(offset):
    return f"vector_dup.u32 256, {offset}\npipe_barrier v\nvgather.u32 512, 256, 0"


check("race", "an earlier repeat", "vadds.f32 256, 0, 1, repeat=2", "vadds.f32 0, 256, 1, repeat=2")
check("race", "only in part", "vadds.f32 32, 0, 1", "sreg_set mask_low, 255\nvadds.f32 32, 0, 1")
SUM = "vadd.f32 0, 256, 0, repeat=4, dst_repeat_stride=0, src1_repeat_stride=0"
check("race", "an earlier repeat", SUM.replace("vadd", "vdiv"), SUM)
# Two instructions on alternate lanes share no byte.
ALTERNATE = "sreg_set mask_low, 0x5555\nvabs.f32 0, 256\nsreg_set mask_low, {}\nvabs.f32 0, 512"
check("race", "UB 0x0..0x3", ALTERNATE.format(0xaaab), ALTERNATE.format(0xaaaa))
IDLE = "sreg_set mask_low, 0\nvector_dup.f32 {}, 0"
check("bounds", "vector_dup", IDLE.format(TOP), IDLE.format(TOP - 32))
LAST = f"sreg_set mask_low, {{}}\nvector_dup.f32 {TOP - 32}, 0"
check("bounds", "vector_dup", LAST.format(511), LAST.format(255))
COUNTED = "sreg_set mask_mode, 1\n{}vabs.f32 0, 0"
check("bounds", "more than UB holds", COUNTED.format(""), COUNTED.format("sreg_set mask_low, 99\n"))
check("bounds", f"offset 0 of vgather.u32 is {TOP}", gather(TOP), gather(4))
check("align", "not a multiple of 4", gather(2), gather(0))
IN_PLACE = gather(4).replace("vgather.u32 512", "vgather.u32 0")
check("race", "writes bytes that it also reads", IN_PLACE, gather(4))
check("race", "writes bytes that it also reads", "vbrcb.u32 0, 0", "vbrcb.u32 32, 0")
check("align", "not a multiple of 8", "vcmax.f32 4, 256", "vcmax.f32 4, 256, order=value")
check("unsupported", "vadd.u8", "vadd.u8 0, 0, 0", "vadd.u8 0, 0, 0", "351x")
check("illegal", "block stride of 0", "vabs.f32 0, 256, dst_block_stride=0",
      "vabs.f32 0, 256, src_block_stride=0")
LISTS = "".join(f"set_va {i}, " + ", ".join(str(256 * i + 32 * j) for j in range(8)) + "\n"
                for i in range(4))
check("uninit", "address register 0", "vnchwconv.u16 0, 2", LISTS + "vnchwconv.u16 0, 2")
check("race", "overlaps a list", "vmrgsort4.f32 32, 0, 64, 0, 0, 8, 8, 0, 0",
      "vmrgsort4.f32 128, 0, 64, 0, 0, 8, 8, 0, 0")
# Both write the status registers, which needs no barrier.
assert findings("vcmax.f32 0, 256\nvcmin.f32 32, 256") == []
# Widening in place is a finding, but a few repeats have all read before the first one writes.
np.save("narrow.npy", np.arange(320, dtype=np.int16))
WIDEN = """pipe_barrier all\ncopy_gm_to_ubuf 0, x0, 1, 20\npipe_barrier all
vconv.f32.i16 0, 0, repeat=5\npipe_barrier all\ncopy_ubuf_to_gm x1, 0, 1, 40"""
found = findings(WIDEN, options=["--arg", "in:narrow.npy", "--arg", "out:f32:320:wide.npy"])
assert [f["kind"] for f in found] == ["race"], found
assert np.array_equal(np.load("wide.npy"), np.arange(320))
