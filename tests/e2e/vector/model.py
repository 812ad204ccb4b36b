"""A NumPy model of UB and the vector unit, and a batch that runs many cases in one kernel."""
import json
import os
import subprocess

import numpy as np

# Results go to the bottom of UB, and the sources lie above them.
DST, A, B, TOP = 0, 68 * 1024, 68 * 1024 + 4128, 184 * 1024
ALL = 2**128 - 1
NUMPY = {"f32": np.float32, "f16": np.float16, "bf16": np.uint16, "s4": np.uint8, "s8": np.int8,
         "u8": np.uint8, "s16": np.int16, "u16": np.uint16, "s32": np.int32, "u32": np.uint32,
         "s64": np.int64, "u64": np.uint64}
CPP = {"f32": "float", "f16": "half", "bf16": "bfloat16_t", "s4": "int4x2_t",
       **{f"s{n}": f"int{n}_t" for n in (8, 16, 32, 64)},
       **{f"u{n}": f"uint{n}_t" for n in (8, 16, 32, 64)}}
np.seterr(all="ignore")


def size(kind):
    return np.dtype(NUMPY[kind]).itemsize


def pointer(kind, address):
    return f"(__ubuf__ {CPP[kind]}*){address}"


def tensor(kind, address):
    return f"LocalTensor<{CPP[kind]}>(TPosition::VECCALC, {address}, 1 << 14)"


def make_pool(name):
    """All of UB, as one type. A name ending in + has only positive values."""
    kind = name.rstrip("+")
    random = np.random.default_rng(sum(name.encode()))
    count = TOP // size(kind)
    if kind[0] in "su":
        values = random.integers(0, 256, TOP, dtype=np.uint8).view(NUMPY[kind])
        return (values >> random.integers(0, 8 * size(kind), count).astype(values.dtype)).view("u1")
    values = random.uniform(0.1 if name.endswith("+") else -8, 8, count)
    if not name.endswith("+"):
        values[::3] = np.round(values[::3] * 2) / 2 + 0  # ties, and equal neighbours
    if kind == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).view("u1")
    return values.astype(NUMPY[kind]).view("u1")


class Lanes:
    """The active (repeat, lane) pairs under a mask of bits, or under a count."""

    def __init__(self, widest, repeats=1, mask=ALL, count=None):
        self.width = 256 // size(widest)
        self.repeats, self.mask, self.count = repeats, mask, count
        if count is None:
            row = [mask >> i % 128 & 1 for i in range(self.width)]
            self.active = np.tile(np.array(row, bool), (repeats, 1))
        else:
            rows = -(-count // self.width)
            self.active = (np.arange(rows * self.width) < count).reshape(rows, self.width)
        self.repeat, self.lane = np.nonzero(self.active)

    def setup(self):
        if self.count is not None:
            return f"set_mask_count(); set_vector_mask(0, {self.count}); "
        return f"set_vector_mask({self.mask >> 64:#x}ull, {self.mask & (2**64 - 1):#x}ull); "

    def index(self, kind, base, block_stride=1, repeat_stride=None):
        """Of each active lane, in a view of UB as this type."""
        block = 32 // size(kind)
        step = self.width if repeat_stride is None else repeat_stride * block
        return (base // size(kind) + self.repeat * step
                + self.lane // block * block_stride * block + self.lane % block)


class Case:
    def __init__(self, pools, to, source):
        self.pools = (to, source)
        self.ub = np.concatenate([pools[to][:A], pools[source][A:]])
        self.code = ""
        self.end = 0
        self.approximate = None  # a float type that may be off by one in the last place

    def view(self, kind):
        return self.ub.view(NUMPY[kind])

    def read(self, kind, address, count):
        return self.view(kind)[address // size(kind):][:count].copy()

    def write(self, kind, index, values):
        self.view(kind)[index] = values
        self.end = max(self.end, (int(np.max(index, initial=0)) + 1) * size(kind))

    def put(self, kind, address, values):
        values = np.ravel(values)
        self.write(kind, address // size(kind) + np.arange(len(values)), values)


class Pools(dict):
    def __missing__(self, name):
        self[name] = make_pool(name)
        return self[name]


def tree_sum(values):
    """Along the last axis, whose length is a power of two."""
    while values.shape[-1] > 1:
        values = values[..., 0::2] + values[..., 1::2]
    return values[..., 0]


def records(scores, indices):
    bits = scores.view(f"u{scores.itemsize}").astype(np.uint64)
    return bits | indices.astype(np.uint64) << np.uint64(32)


def sort_records(kind, values):
    scores = values.astype(f"u{size(kind)}").view(NUMPY[kind])
    return np.take_along_axis(values, np.argsort(-scores, kind="stable"), -1)


KERNEL = """{header}
__aicore__ __attribute__((noinline)) void load(GM_ADDR pools, int to, int source) {{
  copy_gm_to_ubuf((__ubuf__ uint8_t*)0, pools + to * {top}, 0, 1, {a} / 32, 0, 0);
  copy_gm_to_ubuf((__ubuf__ uint8_t*){a}, pools + source * {top} + {a}, 0, 1, {rest} / 32, 0, 0);
  pipe_barrier(PIPE_ALL);
}}
__aicore__ __attribute__((noinline)) void store(GM_ADDR out, int blocks) {{
  set_mask_norm();
  set_vector_mask(-1, -1);
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm(out, (__ubuf__ uint8_t*)0, 0, 1, blocks, 0, 0);
  pipe_barrier(PIPE_ALL);
}}
extern "C" __global__ __vector__ void cases(GM_ADDR pools, GM_ADDR out) {{
  const int64_t usual = get_ctrl();
  set_ctrl(sbitset0(usual, 48));  // the model saturates fp16
{body}
  set_ctrl(usual);
}}
"""


class Batch:
    chip = None  # of the newest batch, for the functions below

    def __init__(self, chip, header="", sync="manual"):
        Batch.chip = chip
        self.header, self.sync = header, sync
        self.pools = Pools()
        self.cases = []

    def case(self, to, source=None):
        self.cases.append(Case(self.pools, to, source or to))
        return self.cases[-1]

    def run(self):
        """Every case must match the model, and the checker must stay silent."""
        chip, names = self.chip, list(self.pools)
        np.concatenate([self.pools[name] for name in names]).tofile("pools.bin")
        blocks = [case.end // 32 + 3 for case in self.cases]
        starts = np.concatenate([[0], np.cumsum(blocks)]) * 32
        body = "\n".join(
            f"  load(pools, {names.index(case.pools[0])}, {names.index(case.pools[1])}); "
            f"{{ {case.code}; }} store(out + {start}, {count});"
            for case, start, count in zip(self.cases, starts, blocks))
        with open("cases.cpp", "w") as source:
            source.write(KERNEL.format(header=self.header, top=TOP, a=A, rest=TOP - A, body=body))
        subprocess.run([os.environ["KILN"], "run", "cases.cpp", "--chip", chip, "--sync", self.sync,
                        "--arg", "in:pools.bin", "--arg", f"out:u8:{starts[-1]}:out.bin",
                        "--report", "report.json"], check=True)
        with open("report.json") as report:
            messages = [finding["message"] for finding in json.load(report)["findings"]]
        # The cases reuse their addresses on purpose.
        assert all(message.startswith("two tensors share") for message in messages), messages
        out = np.fromfile("out.bin", np.uint8)
        wrong = [case.code for case, start, count in zip(self.cases, starts, blocks)
                 if not matches(case, out[start:start + 32 * count])]
        assert not wrong, f"{len(wrong)} cases differ on {chip}:\n" + "\n".join(wrong)
        print(f"{len(self.cases)} cases match on {chip}")


def matches(case, got):
    wanted = case.ub[:len(got)]
    if case.approximate is None:
        return np.array_equal(got, wanted)
    bits = f"i{size(case.approximate)}"
    return np.abs(got.view(bits).astype(np.int64) - wanted.view(bits)).max() <= 1


def relu(x):
    return np.where(x > 0, x, 0)


def wide(x):
    return x.astype(np.float64)


def multiply_add(a, b, c):
    """Only 351x rounds once."""
    return wide(a) * b + c if Batch.chip == "351x" else a.astype(c.dtype) * b + c


def reciprocal(x):
    """On 220x, by the integer steps of A64's RecipEstimate."""
    if Batch.chip != "220x":
        return 1 / wide(x)
    fraction, exponent = np.frexp(wide(x))
    steps = 2 * (fraction * 512).astype(int) + 1
    return np.ldexp((2**19 // steps + 1) // 2, -8 - exponent)


def reciprocal_root(x):
    """On 220x, by those of RecipSqrtEstimate."""
    if Batch.chip != "220x":
        return 1 / np.sqrt(wide(x))
    fraction, exponent = np.frexp(wide(x))
    odd = exponent % 2
    steps = (2 * (fraction * 256).astype(int) + 1) * (2 - odd)
    largest = np.ceil(np.sqrt(2**28 / steps)).astype(int) - 1
    return np.ldexp((largest + 1) // 2, -8 - (exponent + odd) // 2)


# Name of the intrinsic, name in Ascend C, types, and the function of (dst, src0, src1).
FLOATS, SIGNED, WORDS = "f16 f32", "f16 f32 s16 s32", "s16 u16"
UNARY = [
    ("vabs", "Abs", FLOATS, lambda d, a, b: np.abs(a)),
    ("vrelu", "Relu", "f16 f32 s32", lambda d, a, b: relu(a)),
    ("vnot", "Not", WORDS, lambda d, a, b: ~a),
    ("vexp", "Exp", FLOATS, lambda d, a, b: np.exp(wide(a))),
    ("vln", "Ln", "f16+ f32+", lambda d, a, b: np.log(wide(a))),
    ("vsqrt", "Sqrt", "f16+ f32+", lambda d, a, b: np.sqrt(wide(a))),
    ("vrsqrt", "Rsqrt", "f16+ f32+", lambda d, a, b: reciprocal_root(a)),
    ("vrec", "Reciprocal", "f16+ f32+", lambda d, a, b: reciprocal(a)),
]
APPROXIMATE = ("vexp", "vrsqrt")
BINARY = [
    ("vadd", "Add", SIGNED, lambda d, a, b: a + b),
    ("vsub", "Sub", SIGNED, lambda d, a, b: a - b),
    ("vmul", "Mul", SIGNED, lambda d, a, b: a * b),
    ("vdiv", "Div", "f16+ f32+", lambda d, a, b: a / b),
    ("vmax", "Max", SIGNED, lambda d, a, b: np.maximum(a, b)),
    ("vmin", "Min", SIGNED, lambda d, a, b: np.minimum(a, b)),
    ("vaddrelu", "AddRelu", "f16 f32 s16", lambda d, a, b: relu(a + b)),
    ("vsubrelu", "SubRelu", "f16 f32 s16", lambda d, a, b: relu(a - b)),
    ("vand", "And", WORDS, lambda d, a, b: a & b),
    ("vor", "Or", WORDS, lambda d, a, b: a | b),
    ("vmla", "MulAddDst", FLOATS, lambda d, a, b: multiply_add(a, b, d)),
    ("vmadd", "FusedMulAdd", FLOATS, lambda d, a, b: multiply_add(a, d, b)),
    ("vmaddrelu", "MulAddRelu", FLOATS, lambda d, a, b: relu(multiply_add(a, d, b))),
]
SCALAR = 3
WITH_SCALAR = [
    ("vadds", "Adds", SIGNED, lambda d, a, b: a + b),
    ("vmuls", "Muls", SIGNED, lambda d, a, b: a * b),
    ("vmaxs", "Maxs", SIGNED, lambda d, a, b: np.maximum(a, b)),
    ("vmins", "Mins", SIGNED, lambda d, a, b: np.minimum(a, b)),
    ("vlrelu", "LeakyRelu", FLOATS, lambda d, a, b: np.where(a > 0, a, a * b)),
    ("vaxpy", "Axpy", FLOATS, lambda d, a, b: multiply_add(a, b, d)),
    ("vshl", "ShiftLeft", "u16 s16 u32 s32", lambda d, a, b: a << b),
    ("vshr", "ShiftRight", "u16 s16 u32 s32", lambda d, a, b: a >> b),
]
COMPARISONS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "gt": np.greater,
               "ge": np.greater_equal, "le": np.less_equal}


def lanewise(case, function, to, source, lanes, strides=((1, None),) * 3, scalar=False):
    """Applies a function of the tables above. `strides` is (block, repeat) for dst, A and B."""
    where = lanes.index(to, DST, *strides[0])
    a = case.view(source)[lanes.index(source, A, *strides[1])]
    b = NUMPY[source](SCALAR) if scalar else case.view(source)[lanes.index(source, B, *strides[2])]
    case.write(to, where, function(case.view(to)[where], a, b).astype(NUMPY[to]))
