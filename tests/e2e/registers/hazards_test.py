"""What a vector function must report, each beside a twin that must stay silent."""
from snippet import check, run

FILL = "vp.set.f32 p0; vr.fill.f32 z0, 1.0; vr.fill.f32 z1, 2.0"


def function(body):
    return f"vf.begin; {FILL}\n{body}\nvf.end"


def expect(body, *finding, **options):
    check(function(body), *finding, **options)


STORE, LOAD = "vstore.f32 z0, 0, p0", "vload.f32 z2, 0; vstore.f32 z2, 1024, p0"
expect(f"{STORE}\n{LOAD}", "race", "vf.barrier store_load", lines=2)
expect(f"{STORE}\nvf.barrier load_store\n{LOAD}", "race", "can overtake the store")
expect(f"{STORE}\nvf.barrier store_load\n{LOAD}")
expect(f"{STORE}\nvload.f32 z0, 0; vstore.f32 z0, 1024, p0")
expect(f"{LOAD}\n{STORE}", "race", "vf.barrier load_store", lines=2)
expect(f"{LOAD}\nvf.barrier load_store\n{STORE}")
expect("vload.f32 z2, 0; vr.add.f32 z3, z2, z1, p0; vstore.f32 z3, 0, p0")
expect(f"{STORE}\nvstore.f32 z1, 224, p0", "race", "vf.barrier store_store", lines=2)
expect(f"{STORE}\nvstore.f32 z1, 256, p0")

# A store that depends on a load behind a barrier follows the stores before it, and their loads.
STAGES = "{}\nvf.barrier store_load\nvload.f32 z3, 1024; vstore.f32 {}, 0, p0"
expect(STAGES.format(LOAD, "z3"))
expect(STAGES.format(LOAD, "z1"), "race", "vf.barrier load_store")
expect(STAGES.format(STORE, "z3").replace("1024", "0"))
expect(STAGES.format(STORE, "z1"), "race", "vf.barrier store_store")
expect(STAGES.format("vload.f32 z2, 0; vstore.f32 z0, 1024, p0", "z3")
       + "; vstore.f32 z2, 2048, p0", "race", "vf.barrier load_store")

# Only the lanes that reach a store count as read.
ROW = "vstore.f32 z0, 64, p0\nvp.set.f32 p1, {}; vload.f32 z2, 0; vr.reduce.f32 z2, sum, z2, p1"
expect(ROW.format(16) + "; vstore.f32 z2, 1024, p0")
expect(ROW.format(17) + "; vstore.f32 z2, 1024, p0", "race", "UB[0x40]")
BESIDE = "copy_gm_to_ubuf 64, x0, 1, 1\n" + function(
    "vp.set.f32 p1, {}; vload.f32 z2, 0; vstore.f32 z2, 1024, p1")
check(BESIDE.format(16))
check(BESIDE.format(17), "race", "")
TOP = "vp.set.f32 p1, {}; vload.f32 z2, 256 * 1024 - 32; vstore.f32 z2, 0, p1"
expect(TOP.format(8))
expect(TOP.format(9), "bounds", "but UB has 262144 bytes", status=3)

# Lanes that were never written matter only if they reach GM.
COPY = ("copy_gm_to_ubuf 0, x0, 1, 1; set_flag mte2, v, 0; wait_flag mte2, v, 0\n"
        + function("vload.f32 z2, 0; vr.add.f32 z2, z2, z1, p0; vstore.f32 z2, 1024, p0")
        + "; set_flag v, mte3, 0; wait_flag v, mte3, 0; copy_ubuf_to_gm x0, 1024, 1, {}")
check(COPY.format(1))
check(COPY.format(2), "uninit", "")
expect("vstore.f32 z7, 0, p0", "uninit", "has not written", status=0)

expect("vstore.unaligned z0, u0, 4, 8", "lost-write", "vstore.flush")
expect("vstore.unaligned z0, u0, 4, 28")
expect("vload.unaligned z2, u0, 4", "uninit", "not primed")
expect("vload.f32 z2, 4", "align", "not a multiple of 32", status=3)
expect("mov x3, 40; vload.f32 x3, 0", "illegal", "no register z40", status=3)
expect("vr.cast.f16.f32 z2, z0, p0, part=2", "illegal", "no part 2", status=3)
expect("vf.barrier vector_scalar; mov x1, 0; str w1, [x1]", "unsupported", "a scalar store",
       status=3)
check("vp.set.f32 p0", "illegal", "outside a vector function", status=3)
check("vf.begin", "illegal", "inside a vector function", status=3)
check(function(""), "unsupported", "220x", status=3, chip="220x")

expect("vloop 1; " * 4 + "vloop.next x3; " * 4)
expect("vloop 1; " * 5, "illegal", "nest only 4", status=3)
expect("mov x3, 65536; vloop x3", "illegal", "65535", status=3)
expect("vloop 2; vloop.next x3", "illegal", "inside a hardware loop", status=3)
expect("1: vr.copy z1, z0; b 1b", "budget", "without ending", status=3)


def cycles(body):
    report = run(function(f"mov x3, 0; vloop 32\n1: {body}; add x3, x3, 256\n"
                          "vloop.next x4; cbnz x4, 1b"))
    return report["pipes"]["v"]["busy_us"] / report["time_us"] * report["cycles"]


# The vendor measures 95 cycles for an addition of 32 registers.
ADD = ("add x5, x3, 8192; vload.f32 z0, x3; vload.f32 z1, x5; vr.add.f32 z2, z0, z1, p0;"
       "vstore.f32 z2, x3, p0")
assert 85 <= cycles(ADD) <= 110, cycles(ADD)
assert cycles("vr.add.f32 z0, z0, z1, p0") > 2 * cycles("vr.add.f32 z2, z0, z1, p0")
assert cycles("vr.exp.f32 z2, z0, p0, subnormals=keep") > cycles("vr.exp.f32 z2, z0, p0")
assert cycles("vload.blocks z2, x3, 8, p0") > 2 * cycles("vload.blocks z2, x3, 9, p0")
