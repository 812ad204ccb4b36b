"""Every register instruction against NumPy, with and without data deciding the footprint."""
import os
import subprocess

import numpy as np

rng = np.random.default_rng(6)
SLOT = 512
# UB: floats at 0, integers at 1024, small indices at 2048, mask bits at 2560, results from 4096.
floats = rng.uniform(0.5, 4, 256).astype("f4") * np.where(np.arange(256) < 64, 1, rng.choice(
    [-1, 1], 256)).astype("f4")
words = rng.integers(0, 2**32, 256, dtype="u4")
indices = np.concatenate([rng.permutation(64).astype("u4").view("u1"),
                          rng.permutation(128).astype("u2").view("u1")])
bits = rng.integers(0, 256, 64, dtype="u1")
memory = np.concatenate([floats.view("u1"), words.view("u1"), indices, bits])
a, b, c = floats[:64], floats[64:128], floats[128:192]
u, v = words[:64], words[64:128]
raw = words.view("u1")
i32, i16 = indices[:256].view("u4"), indices[256:].view("u2")
flags = np.unpackbits(bits, bitorder="little").astype(bool)
mask8, on = flags[:256], flags[:256:4]
PROLOGUE = """vp.set.u8 p0; vload.mask p1, 2560; vp.set.f32 p2, 50
vload.f32 z0, 0; vload.f32 z1, 256; vload.f32 z2, 512; vload.u32 z3, 1024; vload.u32 z4, 1280
vload.u32 z5, 2048; vload.u16 z6, 2304"""
cases = []


def stored(code, expected, close=False):
    cases.append((code, np.ascontiguousarray(expected), close))


def result(code, expected, close=False):
    stored(code + "; vstore.u8 z9, OUT, p0", expected, close)


def predicate(code, expected):
    stored(code + "; vstore.mask p5, OUT", np.packbits(expected, bitorder="little"))


def lanes(values, width=4):
    spread = np.zeros(256, bool)
    spread[:len(values) * width:width] = values
    return spread


def tree_sum(values):
    while values.shape[-1] > 1:
        values = values[..., ::2] + values[..., 1::2]
    return values[..., 0]


def weave(x, y):
    return np.stack([x, y], 1).ravel()


for name, golden in dict(add=a + b, sub=a - b, mul=a * b, div=a / b, max=np.maximum(a, b),
                         min=np.minimum(a, b), abs_diff=abs(a - b)).items():
    result(f"vr.{name}.f32 z9, z0, z1, p1", np.where(on, golden, 0).astype("f4"))
    result(f"vr.copy z9, z2; vr.{name}.f32 z9, z0, z1, p1, merge", np.where(on, golden, c))
for name, golden in dict(exp=np.exp(a), ln=np.log(a), log2=np.log2(a), log10=np.log10(a),
                         sqrt=np.sqrt(a), rsqrt=a ** -0.5, reciprocal=1 / a).items():
    result(f"vr.{name}.f32 z9, z0, p0", golden, close=True)
for name, golden in dict(abs=abs(b), neg=-b, relu=np.maximum(b, 0)).items():
    result(f"vr.{name}.f32 z9, z1, p0", golden)
for name, golden in dict(adds=b + 3, muls=b * 3, maxs=np.maximum(b, 3), mins=np.minimum(b, 3),
                         prelus=np.where(b > 0, b, b * 3)).items():
    result(f"vr.{name}.f32 z9, z1, 3.0, p0", golden)
for name, golden in {"and": u & v, "or": u | v, "xor": u ^ v, "mod": u % v, "add": u + v}.items():
    result(f"vr.{name}.u32 z9, z3, z4, p0", golden)
result("vr.prelu.f32 z9, z1, z0, p0", np.where(b > 0, b, a * b))
result("vr.not.u32 z9, z3, p0", ~u)
result("vr.shl.u32 z9, z3, z5, p0", (u.astype("u8") << i32).astype("u4"))
result("vr.shr.i32 z9, z3, z5, p0", (u.view("i4").astype("i8") >> i32).astype("i4"))
result("vr.shls.u32 z9, z3, 5, p0", u << 5)
result("vr.shrs.u32 z9, z3, 5, p0", u >> 5)
wide = a.astype("f8")
result("vr.copy z9, z2; vr.mul_add.f32 z9, z0, z1, p0", (wide * b + c).astype("f4"))
result("vr.copy z9, z0; vr.mul_dst_add.f32 z9, z1, z2, p0", (wide * b + c).astype("f4"))
result("vr.copy z9, z2; vr.axpy.f32 z9, z0, 3.0, p0", (wide * 3 + c).astype("f4"))
result("vr.mul_wide.i32 z8, z9, z3, z4, p0",
       (u.view("i4").astype("i8") * v.view("i4") >> 32).astype("i4"))
predicate("vr.add_carry.u32 p5, z9, z3, z4, p0", lanes(u.astype("u8") + v >= 2**32))
predicate("vr.sub_carry.u32 p5, z9, z3, z4, p0", lanes(u >= v))
result("vr.add_carry.u32 p5, z9, z3, z4, p0, p1", u + v + on)
result("vr.sub_carry.u32 p5, z9, z3, z4, p0, p1", u - v - ~on)
result("vr.exp_sub.f32 z9, z0, z1, p0", np.exp(a - b), close=True)
for name, test in dict(eq=np.equal, ne=np.not_equal, lt=np.less, gt=np.greater,
                       ge=np.greater_equal, le=np.less_equal).items():
    predicate(f"vr.compare.f32 p5, {name}, z0, z1, p1", lanes(test(a, b) & on))
    predicate(f"vr.compares.u32 p5, {name}, z5, 20, p0", lanes(test(i32, 20)))
result("vr.select.f32 z9, z0, z1, p1", np.where(on, a, b))
result("vr.round.f32 z9, z1, p0, floor", np.floor(b))
result("vr.cast.f16.f32 z9, z1, p0, part=1", weave(np.zeros(64, "f2"), b.astype("f2")))
result("vr.cast.i32.f32 z9, z1, p1, ceil", (np.ceil(b) * on).astype("i4"))
result("vr.cast.i32.i8 z9, z3, p0, part=2", raw[2:256:4].view("i1").astype("i4"))
result("vr.cast.i16.i32 z9, z3, p0",
       weave(u.view("i4").clip(-32768, 32767).astype("i2"), np.zeros(64, "i2")))
result("sreg_get x9, ctrl; sreg_set ctrl, 0; vr.cast.u8.u32 z9, z3, p0, saturate=0;"
       "sreg_set ctrl, x9", u & 255)

result("vr.reduce.f32 z9, sum, z1, p1", tree_sum(np.where(on, b, 0).astype("f4"))[None])
result("vr.reduce.u32 z9, min, z3, p2", np.array([u[:50].min(), u[:50].argmin()], "u4"))
result("vr.reduce.f32 z9, max, z1, p0, block", b.reshape(8, 8).max(1))
result("vr.reduce.f32 z9, sum, z1, p0, pair", b[::2] + b[1::2])
result("vr.reduce.i16 z9, sum, z3, p0", u.view("i2").sum(dtype="i4")[None])
counts = np.bincount(raw[:256][mask8], minlength=256)
result("vr.fill.u16 z9, 7; vr.histogram z9, z3, p1", (7 + counts[:128]).astype("u2"))
result("vr.fill.u16 z9, 0; vr.histogram z9, z3, p1, high, 1", counts.cumsum()[128:].astype("u2"))
result("vr.broadcast.f32 z9, z1, p2, highest", np.repeat(b[-1], 50))
result("vr.index.i16 z9, -3", np.arange(-3, 125, dtype="i2"))
result("vr.index.f32 z9, 0.5, down", np.arange(64, dtype="f4")[::-1] + np.float32(0.5))
result("vr.copy z9, z0; vr.interleave.f32 z9, z8, z9, z1", weave(a, b)[:64])
result("vr.interleave.f32 z8, z9, z0, z1", weave(a, b)[64:])
result("vr.deinterleave.u16 z8, z9, z3, z4", words[:128].view("u2")[1::2])
result("vr.pack.u32 z9, z3, high", np.concatenate([np.zeros(64, "u2"), u.astype("u2")]))
result("vr.unpack.i8 z9, z3, high", raw[128:256].view("i1").astype("i2"))
result("vr.shuffle.f32 z9, z1, z5", b[i32])
result("vr.squeeze.f32 z9, z1, p1", b[on])
result("vr.unsqueeze.u32 z9, p1", (on.cumsum() - on).astype("u4"))

first50 = lanes(np.ones(50, bool))
predicate("vp.set.u16 p5, 100, 3", lanes(np.arange(100) % 3 == 0, 2))
predicate("vp.and p5, p1, p2, p0", mask8 & first50)
predicate("vp.or p5, p1, p2, p0", mask8 | first50)
predicate("vp.xor p5, p1, p0, p2", ~mask8 & first50)
predicate("vp.not p5, p1, p0", ~mask8)
predicate("vp.select p5, p2, p0, p1", np.where(mask8, first50, True))
predicate("vp.copy p4, p1; vp.pack p5, p4", mask8[::2])
predicate("vp.unpack p5, p1, high", lanes(mask8[128:], 2))
predicate("vp.interleave.u8 p5, p4, p1, p2", weave(mask8, first50)[:256])
predicate("vp.deinterleave.u8 p4, p5, p1, p2", np.concatenate([mask8, first50])[1::2])
predicate("vp.from_bits.u32 p5, z3, 3", np.unpackbits(raw[24:32], bitorder="little").repeat(4))
predicate("vp.from_mask.u16 p5", np.ones(256, bool))
predicate("vload.mask p5, 2576, up", flags[128:256].repeat(2))
predicate("vload.mask p5, 2560, down", flags[::2])
stored("vstore.mask p1, OUT, 2", np.packbits(mask8[::2], bitorder="little"))

halves = words.view("u2")
result("vload.u16 z9, 1026, broadcast", halves[1].repeat(128))
result("vload.u16 z9, 1024, up", halves[:64].repeat(2))
result("vload.u8 z9, 1024, down", raw[:512:2])
result("vload.u16 z9, 1024, unpack", halves[:64].astype("u4"))
result("vload.u8 z9, 1024, unpack4", raw[:64].astype("u4"))
result("vload.u8 z9, 1056, block", np.tile(raw[32:64], 8))
result("vload.u16 z9, 1040, expand", halves[8:16].repeat(16))
result("vload.pair.u32 z8, z9, 1024", words[1:128:2])
result("vload.blocks z9, 1024, 3, p2", words.reshape(-1, 8)[:21:3])
result("vload.prime u0, 1027; vload.unaligned z9, u0, 1027", raw[3:259])
result("vload.gather.u32.u32 z9, 1024, z5, p1", u[i32] * on)
result("vload.gather.u8.u16 z9, 1024, z6, p0", raw[i16].astype("u2"))
result("vr.shrs.u32 z8, z5, 2, p0; vr.shls.u32 z8, z8, 5, p0;"
       "vload.gather_blocks z9, 1024, z8, p0", words.reshape(-1, 8)[i32[:8] >> 2])
stored("vstore.u32 z3, OUT, p1", u * on)
stored("vstore.u16 z3, OUT + 2, p1, first", np.array([0, halves[0]], "u2"))
stored("vstore.u32 z3, OUT, p2, pack", u[:50].astype("u2"))
stored("vstore.u32 z3, OUT, p1, pack4", (u * on).astype("u1"))
stored("vstore.pair.u32 z3, z4, OUT", weave(u, v))
stored("vstore.blocks z3, OUT, 2, p0", np.pad(u.reshape(8, 8), ((0, 0), (0, 8))))
stored("vstore.unaligned z3, u1, OUT + 5, 70; vstore.flush u1", np.pad(raw[:70], (5, 0)))
stored("vstore.scatter.u32.u32 z3, OUT, z5, p1", (u * on)[i32.argsort()])
stored("vr.clear_ar; vr.squeeze.f32 z9, z0, p1, 1; vstore.append z9, u1, OUT + 4;"
       "vr.squeeze.f32 z9, z1, p1, 1; vstore.append z9, u1, OUT + 4; vstore.flush u1;"
       "vstore.ar OUT", np.concatenate([np.array([8 * on.sum()], "u4").view("f4"), a[on], b[on]]))

blocks = len(cases) * SLOT // 32
lines = [".kernel all, aiv", f"copy_gm_to_ubuf 0, x0, 1, {len(memory) // 32}",
         f"copy_gm_to_ubuf 4096, x1, 1, {blocks}", "set_flag mte2, v, 0", "wait_flag mte2, v, 0"]
for number, (code, _, _) in enumerate(cases):
    lines += ["vf.begin", PROLOGUE, code.replace("OUT", str(4096 + number * SLOT)), "vf.end"]
lines += ["set_flag v, mte3, 0", "wait_flag v, mte3, 0", f"copy_ubuf_to_gm x1, 4096, 1, {blocks}",
          "ret"]
with open("all.s", "w") as source:
    source.write("\n".join(lines) + "\n")
memory.tofile("in.bin")
done = subprocess.run([os.environ["KILN"], "run", "all.s", "--chip", "351x", "--arg", "in:in.bin",
                       "--arg", f"out:u8:{blocks * 32}:out.bin"], capture_output=True, text=True)
assert done.returncode == 0 and not done.stderr, done.stderr

wrong = []
for (code, expected, close), got in zip(cases, np.fromfile("out.bin", "u1").reshape(-1, SLOT)):
    values = got[:expected.nbytes].view(expected.dtype)
    same = np.allclose if close else np.array_equal
    if not same(values, expected.ravel()) or got[expected.nbytes:].any():
        wrong.append(f"{code}\n  got {values[:8]}\n  not {expected.ravel()[:8]}")
assert not wrong, "\n".join(wrong)
