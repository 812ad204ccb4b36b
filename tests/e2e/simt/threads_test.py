"""Warp operations, atomics, ordering and faults of SIMT threads."""
import numpy as np

from snippet import check, run


def threads(body, count=64, after=""):
    """The body has its thread's number in x1, and the buffer in x0."""
    return f"adr x9, body; simt.call x9, {count}, x0\n{after}\nret\nbody: simt.id x1\n{body}"


def values(body, expected, *options):
    report = run(threads(f"{body}\nstr w2, [x0, x1, lsl 2]", len(expected)), *options)
    assert report["exit"] == 0, report["text"]
    got = np.load("snippet.npy")[:len(expected)]
    assert np.array_equal(got, expected), (body, got)
    return report["cycles"]


ids = np.arange(64)
lane, warp = ids % 32, ids // 32 * 32
values("simt.warp.u32 x2, shuffle, x1, 5, 8", ids // 8 * 8 + 5)
values("simt.warp.u32 x2, up, x1, 3", np.where(lane >= 3, ids - 3, ids))
values("simt.warp.u32 x2, down, x1, 3, 16", np.where(ids % 16 < 13, ids + 3, ids))
values("simt.warp.u32 x2, xor, x1, 6", ids ^ 6)
values("simt.warp.u32 x2, all, x1", ids >= 32)
values("lsr x3, x1, 5; simt.warp.u32 x2, any, x3", ids >= 32)
values("and x3, x1, 1; simt.warp.u32 x2, ballot, x3", np.full(64, 0xaaaaaaaa))
values("simt.warp.u32 x2, min, x1", warp)
values("simt.warp.u32 x2, max, x1", np.minimum(warp + 31, 39)[:40])
# Each side of a branch meets by itself, and the whole warp after it.
values("tbz x1, 0, 1f; simt.warp.u32 x3, sum, 1; b 2f\n1: simt.warp.u32 x3, sum, 2\n"
       "2: simt.warp.u32 x2, sum, x3; add x2, x2, x3", 768 + np.where(ids % 2, 16, 32))
values("stp x1, x1, [sp, -16]!; simt.barrier; ldp x2, x3, [sp], 16", ids)

for operation, start, value, expected in [
        ("add", 5, "x1", 5 + ids.sum()), ("sub", 5000, "x1", 5000 - ids.sum()),
        ("min", 99, "x1", 0), ("max", 7, "x1", 63), ("or", 256, "x1", 319), ("and", 255, "77", 77),
        ("xor", 9, "x1", 9), ("exchange", 1, "8", 8), ("cas", 3, "4, 3", 4), ("inc", 0, "9", 4),
        ("dec", 0, "9", 6)]:
    values(f"mov x4, 64; cbnz x1, 1f; mov x3, {start}; str w3, [x4]\n1: simt.barrier\n"
           f"simt.atomic.u32 x3, {operation}, x4, {value}; simt.barrier; ldr w2, [x4]",
           np.full(64, expected))

WORK = ".rept 200; add x3, x3, 1; .endr"
BRANCH = f"tbz x1, {{}}, 1f; {WORK}; b 2f\n1: {WORK}\n2: mov x2, 0"
assert values(BRANCH.format(0), ids * 0) >= values(BRANCH.format(5), ids * 0) + 190

check(threads("str w1, [x0]"), "race", "thread 1 writes byte 0")
check(threads("mov x2, 1; str w2, [x0]"))
check(threads("strb w1, [x0, x1]"))
check(threads("simt.atomic.u32 x2, add, x0, 1\nldr w3, [x0]"), "race", "atomically", lines=2)
# Words that each thread has had to itself still race, whole or in part, with a later access.
OWN = "ldr w3, [x0, x1, lsl 2]; str w1, [x0, x1, lsl 2]"
check(threads(OWN))
check(threads(OWN + "; lsl x2, x1, 2; add x2, x2, 1; ldrb w3, [x0, x2]"))
check(threads(OWN + "\ncmp x1, 9; b.ne 1f; ldrb w3, [x0, 14]\n1:"), "race",
      "which thread 3 writes", lines=2)
check(threads("ldr w3, [x0, x1, lsl 2]\ncmp x1, 9; b.ne 1f; str w1, [x0, 12]\n1:"), "race",
      "which thread 3 reads", lines=2)
NEIGHBOUR = "strb w1, [x0, x1]\nsimt.warp.u32 x2, any, 1; eor x2, x1, {}\nldrb w3, [x0, x2]"
check(threads(NEIGHBOUR.format(1)))
check(threads(NEIGHBOUR.format(32)), "race", "simt.barrier", lines=2)
# Thread 0 spins until the last thread has published its data.
HANDOVER = ("add x4, x0, 64; cbz x1, 1f; cmp x1, 63; b.ne 2f\nstr w1, [x0]\n{}\n"
            "simt.atomic.u32 x2, exchange, x4, 1; ret\n1: simt.atomic.u32 x2, or, x4, 0\n"
            "cbz x2, 1b; ldr w3, [x0]\n2:")
check(threads(HANDOVER.format("simt.fence")))
check(threads(HANDOVER.format("")), "race", "thread 0 reads", lines=2)

# The core that draws ticket 0 stores 7, and the other spins until it sees that.
PUBLISH = ("add x4, x0, 64; simt.atomic.u32 x2, add, x4, 1; cbnz x2, 1f\n"
           "{}; mov w3, 7; str w3, [x0]; ret\n1: ldr w3, [x0]; cbz w3, 1b; str w3, [x0, 128]")
run(threads(PUBLISH.format("simt.fence"), 1), "--blocks", "2")
assert np.load("snippet.npy")[32] == 7
assert run(threads(PUBLISH.format("nop"), 1), "--blocks", "2", "--max-cycles", "5000")["exit"] == 3

# To the other pipes it is one command of V, with an exact footprint.
STRIDED = "lsl x2, x1, 6; str w1, [x2]"
check(threads(STRIDED, after="copy_gm_to_ubuf 32, x0, 1, 1"))
check(threads(STRIDED, after="copy_gm_to_ubuf 64, x0, 1, 1"), "race", lines=2)

check(threads("mov x2, 9000; ldr w3, [x0, x2]"), "bounds", "byte 9000", status=3)
check(threads("mov x2, 1 << 18; strb w3, [x2]"), "bounds", "UB[0x40000]", status=3)
check(threads("mov x2, 1 << 28; ldr w3, [x2]"), "bounds", "cannot reach", status=3)
check(threads("1: str x1, [sp, -256]!; b 1b"), "bounds", "overflowed its stack", status=3)
check(threads("simt.atomic.u32 x2, add, 2, 1"), "align", "multiple of 4", status=3)
check(threads("simt.warp.u32 x2, up, x1, 1, 3"), "illegal", "power of two", status=3)
check(threads("pipe_barrier v"), "unsupported", "cannot run pipe_barrier", status=3)
check(threads("sub x2, x1, 9; assert x2"), "assert", "thread 9", status=3)
check(threads("br xzr"), "illegal", "", status=3)
check("simt.barrier", "illegal", "only in a SIMT", status=3)
check("simt.call 12, 1", "illegal", "not the address of code", status=3)
check(threads(""), "unsupported", "220x", status=3, chip="220x")
