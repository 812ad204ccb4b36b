"""Every vector intrinsic against NumPy, with masks, repeats and strides at their limits."""
import itertools

import numpy as np

from model import (A, ALL, APPROXIMATE, B, BINARY, COMPARISONS, DST, NUMPY, SCALAR, UNARY,
                   WITH_SCALAR, Batch, Lanes, lanewise, multiply_add, pointer, records, relu, size,
                   sort_records, tree_sum, wide)

SPARSE = 0x8000_0f00_ffff_0001_a5a5_0000_ffff_ff01
ENDS = 1 << 127 | 1 << 63 | 1
# Repeats, mask, count, and (block, repeat) strides for dst, src0 and src1.
WALKS = [
    (255, ALL, None, ((1, 8), (1, 8), (0, 0))),
    (2, SPARSE, None, ((255, 1), (255, 255), (2, 17))),
    (3, ENDS, None, ((1, 255), (0, 1), (255, 255))),
    (0, ALL, 333, ((2, 16), (1, 9), (3, 0))),
]
walks = itertools.cycle(WALKS)
BARRIER = "pipe_barrier(PIPE_ALL)"


def call(name, *arguments):
    return f"{name}({', '.join(map(str, arguments))})"


def walked(name, function, to, source, form, walk, pool=None, extra=()):
    """One lane-by-lane call. `form` is "unary", "scalar" or "binary"."""
    repeats, mask, count, strides = walk
    lanes = Lanes(max(to, source, key=size), repeats, mask, count)
    case = batch.case(to, pool or source)
    used = strides[:3 if form == "binary" else 2]
    second = {"unary": [], "scalar": [SCALAR], "binary": [pointer(source, B)]}[form]
    case.code = lanes.setup() + call(name, pointer(to, DST), pointer(source, A), *second, repeats, *
                                     [s[0] for s in used], *[s[1] for s in used], *extra)
    lanewise(case, function, to, source, lanes, strides, form == "scalar")
    case.approximate = to if name in APPROXIMATE else None


def copies():
    for kind, walk in zip(["u16", "u32", "u16"], WALKS):
        walked("vcopy", lambda d, a, b: a, kind, kind, "unary", walk)
    # In counter mode, each repeat takes the whole count.
    for kind, count, repeats in (("u16", 21, 5), ("u32", 147, 3), ("u32", 147, 0)):
        case, block = batch.case(kind), 32 // size(kind)
        case.code = Lanes(kind, 0, ALL, count).setup() + call(
            "vcopy", pointer(kind, DST), pointer(kind, A), repeats, 2, 3, 50, 1)
        repeat, lane = np.indices((repeats, count))
        source = A // size(kind) + (repeat + lane // block * 3) * block + lane % block
        target = DST // size(kind) + (repeat * 50 + lane // block * 2) * block + lane % block
        case.write(kind, target, case.view(kind)[source])


def arithmetic():
    for form, table in (("unary", UNARY), ("binary", BINARY), ("scalar", WITH_SCALAR)):
        for name, _, pools, function in table:
            for pool, walk in zip(itertools.cycle(pools.split()), WALKS):
                walked(name, function, pool.rstrip("+"), pool.rstrip("+"), form, walk, pool)
    walked("vmla", lambda d, a, b: multiply_add(a, b, d), "f32", "f16", "binary", WALKS[1])
    walked("vaxpy", lambda d, a, b: multiply_add(a, b, d), "f32", "f16", "scalar", WALKS[3])
    walked("vshr", lambda d, a, b: (a >> 3) + (a >> 2 & 1), "s32", "s32", "scalar", WALKS[1],
           extra=["true"])
    for kind, (repeats, mask, count, ((block, step), _, _)) in zip(["f16", "s32"] * 2, WALKS):
        lanes, case = Lanes(kind, repeats, mask, count), batch.case(kind)
        case.code = lanes.setup() + call("vector_dup", pointer(kind, DST), -7, repeats, block, 1,
                                         step, 0)
        case.write(kind, lanes.index(kind, DST, block, step), -7)


ROUND = {
    "r": np.rint,
    "": np.rint,
    "f": np.floor,
    "c": np.ceil,
    "z": np.trunc,
    "a": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "o": lambda x: np.where(x == np.trunc(x), x,
                            np.floor(x / 2) * 2 + 1)
}
SIGNIFICAND = {"f32": 24, "f16": 11, "bf16": 8}


def convert(values, source, to, mode):
    if source == "bf16":
        values = (values.astype(np.uint32) << 16).view(np.float32)
    exact = values.astype(np.longdouble)
    if to == source:
        return ROUND[mode](exact)
    if to not in SIGNIFICAND:
        low, high = (-8, 7) if to == "s4" else (np.iinfo(NUMPY[to]).min, np.iinfo(NUMPY[to]).max)
        return np.clip(ROUND[mode](exact), low, high).astype(np.int64)
    exponent = np.maximum(np.frexp(exact)[1], -13 if to == "f16" else -125) - SIGNIFICAND[to]
    rounded = np.ldexp(ROUND[mode](np.ldexp(exact, -exponent)), exponent)
    if to == "bf16":
        return rounded.astype(np.float32).view(np.uint32) >> 16
    return np.clip(rounded, -65504, 65504) if to == "f16" else rounded


def conversions():
    every = list("rafcz")
    modes = {
        "f322f32": every,
        "f322f16": every + ["", "o"],
        "f322bf16": every,
        "f322s16": every,
        "f322s32": every,
        "f322s64": every,
        "f162s8": every + [""],
        "f162u8": every + [""],
        "f162s16": every,
        "f162s32": every,
        "bf162s32": every,
        "s162f16": every + [""],
        "s322f32": every + [""],
        "s642f32": every,
        **{
            pair: [""]
            for pair in "f162f32 bf162f32 s82f16 u82f16 s162f32 s322s16 s322s64 s642s32".split()
        }
    }
    for (source, to), mode in ((pair, mode) for pair in itertools.product(NUMPY, NUMPY)
                               for mode in modes.get("2".join(pair), [])):
        walked(f"vconv_{source}2{to}{mode}", lambda d, a, b: convert(a, source, to, mode), to,
               source, "unary", next(walks))
    for mode in every + [""]:
        case = batch.case("u8", "f16")
        case.code = call(f"vconv_f162s4{mode}", pointer("s4", DST), pointer("f16", A), 255, 1, 1, 2,
                         8)
        nibbles = convert(case.read("f16", A, 255 * 128), "f16", "s4", mode) & 15
        case.put("u8", DST, nibbles[0::2] | nibbles[1::2] << 4)
    case = batch.case("f16", "u8")
    case.code = Lanes("f16", count=300).setup() + call("vconv_s42f16", pointer("f16", DST),
                                                       pointer("s4", A), 1, 1, 1, 8, 2)
    pairs = case.read("s8", A, 150)
    case.put("f16", DST, np.stack([pairs << 4 >> 4, pairs >> 4], 1))
    walked("vconv_s322s16", lambda d, a, b: a, "s16", "s32", "unary", WALKS[0])
    case = batch.cases[-1]
    case.code = f"auto old = get_ctrl(); set_ctrl(sbitset1(old, 59)); {case.code}; set_ctrl(old)"
    steps = {
        "vaddreluconv": lambda a, b: relu(a + b),
        "vsubreluconv": lambda a, b: relu(a - b),
        "vmulconv": np.multiply
    }
    for name, step in steps.items():
        for source, to in ([("f16", "s8"), ("f16",
                                            "u8")] if name == "vmulconv" else [("f32", "f16"),
                                                                               ("f16", "s8"),
                                                                               ("s16", "s8")]):

            def function(d, a, b):
                return convert(step(wide(a) if source == "s16" else a, b), source, to, "")

            walked(f"{name}_{source}2{to}", function, to, source, "binary", next(walks))


def quantisation():
    walked("vconv_deq", lambda d, a, b: np.clip(wide(a) * 0.375, -65504, 65504), "f16", "s32",
           "unary", WALKS[1])
    batch.cases[-1].code = "set_deqscale((half)0.375); " + batch.cases[-1].code
    scales = (np.arange(16, dtype=np.float32) + 1) / 64
    offsets, signs = np.arange(16) * 9 - 70, np.arange(16) % 2
    table = scales.view(np.uint32) | (offsets & 511) << 37 | signs << 46
    batch.pools["quant"] = batch.pools["s16"].copy()
    batch.pools["quant"].view(np.int64)[B // 8:][:16] = table
    for per_lane, half in itertools.product(("", "v"), "lh"):
        lanes, case = Lanes("s16", 3, SPARSE), batch.case("u8", "quant")
        case.code = (f"set_deqscale(uint64_t({B // 32 if per_lane else table[3]})); " +
                     lanes.setup() + call(f"vconv_{per_lane}deqs162b8{half}", pointer("s8", DST),
                                          pointer("s16", A), 3, 2, 1, 255, 8))
        own = lanes.lane % 16 if per_lane else 3
        scaled = np.rint(wide(case.view("s16")[lanes.index("s16", A)]) * scales[own])
        values = np.clip(
            np.clip(scaled, -256, 255) + offsets[own], -128 * signs[own], 255 - 128 * signs[own])
        where = lanes.repeat * 255 * 32 + lanes.lane // 16 * 64 + lanes.lane % 16
        case.write("u8", where + (16 if half == "h" else 0), values.astype(np.int64) & 255)


def comparisons():
    for (name, holds), kind in zip(COMPARISONS.items(), itertools.cycle(["f16", "f32"])):
        for repeats, first, second in ((255, (1, 8), (0, 1)), (2, (255, 255), (2, 255))):
            lanes = Lanes(kind, repeats)
            for scalar in (False, True):
                case = batch.case("u8", kind)
                a = case.view(kind)[lanes.index(kind, A, *first)]
                b = SCALAR if scalar else case.view(kind)[lanes.index(kind, B, *second)]
                rest = ((SCALAR, repeats, 1, first[0], 8, first[1]) if scalar else
                        (pointer(kind, B), repeats, 1, first[0], second[0], 8, first[1], second[1]))
                case.code = call(f"vcmpv{'s' * scalar}_{name}", pointer("u8", DST),
                                 pointer(kind, A), *rest)
                case.put("u8", DST, np.packbits(holds(a, b), bitorder="little"))
        lanes, case = Lanes(kind, 1, SPARSE), batch.case("u8", kind)
        case.code = (lanes.setup() + call(f"vcmp_{name}", pointer(kind, A), pointer(
            kind, B), 1, 1, 255, 2, 8, 8, 8) + f"; {BARRIER}; get_cmpmask({pointer('u8', DST)})")
        bits = np.zeros(128, bool)
        bits[lanes.lane] = holds(
            case.view(kind)[lanes.index(kind, A, 255)],
            case.view(kind)[lanes.index(kind, B, 2)])
        case.put("u8", DST, np.packbits(bits, bitorder="little"))


def selections():
    bits_at, spare = A + 64, 66 * 1024
    for mode, (kind, walk) in itertools.product(range(3), zip(["f16", "f32"] * 2, WALKS)):
        repeats, mask, count, strides = walk
        lanes, case = Lanes(kind, repeats, mask, count), batch.case(kind)
        address = f"*{pointer('u32', spare)} = {bits_at}; {BARRIER}; " if mode == 2 else ""
        case.code = (
            f"{address}set_cmpmask({pointer('u8', (bits_at, B, spare)[mode])}); {BARRIER}; " +
            lanes.setup() + call("vsel", pointer(kind, DST), pointer(kind, A),
                                 pointer(kind, bits_at if mode == 1 else B), repeats, *
                                 [s[0] for s in strides], *[s[1] for s in strides], mode))
        bits = np.unpackbits(case.ub[bits_at:], bitorder="little")
        chosen = bits[lanes.lane + (lanes.repeat * lanes.width if mode else 0)]
        scalar = case.read(kind, B, 1)
        lanewise(case, lambda d, a, b: np.where(chosen, a, scalar
                                                if mode == 1 else b), kind, kind, lanes, strides)


def spread(case, kind, lanes, strides, idle):
    values = np.full(lanes.active.shape, idle, NUMPY[kind])
    values[lanes.active] = case.view(kind)[lanes.index(kind, A, *strides)]
    return values


def reductions():
    folds = {
        "add": (0, tree_sum),
        "max": (-np.inf, lambda x: x.max(-1)),
        "min": (np.inf, lambda x: x.min(-1))
    }
    names = "vcadd vcgadd vcpadd vcmax vcgmax vcmin vcgmin".split()
    for name, (order,
               kind, walk) in itertools.product(names,
                                                zip(range(4), ["f16", "f32", "f32", "f16"], WALKS)):
        repeats, mask, count, (_, strides, _) = walk
        lanes, case = Lanes(kind, repeats, mask, count), batch.case(kind)
        step = 1 + order * 5
        idle, fold = folds[name[-3:]]
        group = {"vc": lanes.width, "vcg": lanes.width // 8, "vcp": 2}[name[:-3]]
        values = spread(case, kind, lanes, strides, idle).reshape(len(lanes.active), -1, group)
        results = fold(values).view(f"u{size(kind)}").astype(np.int64)
        unit, extra = f"u{8 * size(kind)}", []
        if name in ("vcmax", "vcmin"):
            first = np.argmax(values == fold(values)[..., None], -1)
            shift = 8 * size(kind)
            unit = [f"u{2 * shift}", f"u{2 * shift}", unit, "u32"][order]
            results = [results | first << shift, first | results << shift, results, first][order]
            extra = [["VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX"][order]]
        # Under a mask of bits, 351x gives the identity for a group with no active lane.
        filled = batch.chip == "351x" and count is None
        repeat, place = np.nonzero(lanes.active.reshape(values.shape).any(-1) | filled)
        case.write(unit, repeat * step * values.shape[1] + place, results[repeat, place])
        case.code = lanes.setup() + call(name, pointer(kind, DST), pointer(kind, A), repeats, step,
                                         *strides, *extra)
    lanes, case = Lanes("f32", count=1000), batch.case("f32")
    case.code = (lanes.setup() +
                 call("vcadd", pointer("f32", 64), pointer("f32", A), 1, 1, 1, 8, 1) +
                 f"; {BARRIER}; *{pointer('u32', DST)} = get_acc_val()")
    case.put("f32", DST, np.cumsum(tree_sum(spread(case, "f32", lanes, (1, 8), 0)))[-1])
    case = batch.case("f32")
    case.code = (call("vcmax", pointer("f32", 4096), pointer("f32", A), 9, 1, 1, 8, "ONLY_VALUE") +
                 f"; {BARRIER}; *{pointer('s64', DST)} = get_max_min_cnt()")
    values = case.read("f32", A, 9 * 64)
    case.put("u64", DST, records(values[[values.argmax()]], np.array([values.argmax()])))


def gathers():
    for kind, (repeats, mask, count, ((_, step), _, _)) in zip(["u16", "u32"] * 2, WALKS):
        repeats, step = min(repeats, 64), max(step, 8)
        lanes, case = Lanes(kind, repeats, mask, count), batch.case(kind, "offsets")
        case.code = lanes.setup() + call("vgather", pointer(kind, DST), pointer("u32", A), B, step,
                                         repeats)
        offsets = case.view("u32")[A // 4 + lanes.repeat * lanes.width + lanes.lane]
        case.write(kind, lanes.index(kind, DST, 1, step),
                   case.view(kind)[(B + offsets) // size(kind)])
    for repeats, block, step in ((255, 1, 8), (2, 255, 1)):
        lanes, case = Lanes("u32", repeats), batch.case("u32", "block offsets")
        case.code = call("vgatherb", pointer("u32", DST), pointer("u32", A), B, step, block,
                         repeats)
        offsets = case.view("u32")[A // 4 + lanes.repeat * 8 + lanes.lane // 8]
        case.write("u32", lanes.index("u32", DST, block, step),
                   case.view("u32")[(B + offsets) // 4 + lanes.lane % 8])
        for kind in ("u16", "u32"):
            lanes, case = Lanes(kind, repeats), batch.case(kind)
            case.code = call("vbrcb", pointer(kind, DST), pointer(kind, A), block, step, repeats)
            case.write(kind, lanes.index(kind, DST, block, step),
                       np.repeat(case.read(kind, A, repeats * 8), lanes.width // 8))
    for pattern, kind in zip(range(8), itertools.cycle(["u16", "u32"])):
        for count, repeats, block, step in ((None, 255, 1, 8), (203, 3, 2, 255)):
            case = batch.case(kind)
            length, per_block = count or 256 // size(kind), 32 // size(kind)
            repeat, lane = np.divmod(np.arange(repeats * length), length)
            values = case.view(kind)[A // size(kind) +
                                     (repeat * step + lane // per_block * block) * per_block +
                                     lane % per_block]
            bits = np.unpackbits(case.ub[B:], bitorder="little")[repeat * 256 + lane]
            keep = [
                bits == 1, lane % 2 == 0, lane % 2 == 1, *(lane % 4 == i for i in range(4)),
                lane >= 0
            ][pattern]
            case.code = (Lanes(kind, count=count).setup() + call("vreducev2", pointer(
                kind, 32), pointer(kind, A), pointer(kind, B), repeats, block, pattern, step, 1) +
                         f"; {BARRIER}; *{pointer('s64', DST)} = get_rsvd_cnt()")
            case.put(kind, 32, values[keep])
            case.put("s64", DST, keep.sum())


def transposes():
    case = batch.case("u16")
    case.code = call("vtranspose", pointer("u16", DST), pointer("u16", A))
    case.put("u16", DST, case.read("u16", A, 256).reshape(16, 16).T)
    targets, sources = np.arange(16)[::-1] * 32, A + np.arange(16) * 4096
    lists = (f"uint64_t at[] = {{{', '.join(map(str, [*targets, *sources]))}}}; "
             "for (int i = 0; i < 4; ++i) set_va_reg_sb(ub_addr8_t(i), at + 8 * i); ")
    batch.pools["lists"] = batch.pools["u8"].copy()
    batch.pools["lists"].view(np.int64)[B // 8:][:32] = [*targets, *sources]
    loads = "".join(f"vld_va_reg(VA{i}, {pointer('u64', B + i // 2 * 128)}, {'LH'[i % 2]}128); "
                    for i in range(4))
    for bits, repeats, halves, setup in ((16, 120, (), lists), (32, 1, (), lists),
                                         (16, 2, (), loads), (8, 3, (0, 1), lists), (8, 2, (1, 0),
                                                                                     lists)):
        kind, case = f"u{bits}", batch.case("u8", "lists")
        case.code = setup + call(f"scatter_vnchwconv_b{bits}", "VA0", "VA2", repeats, 17, 3, *
                                 halves)
        to, start = [16 * half for half in halves] or (0, 0)
        for step in range(repeats) if repeats > 1 else [1]:
            rows = [case.read(kind, at + start + 96 * step, min(16, 256 // bits)) for at in sources]
            for at, row in zip(targets, np.array(rows).T.reshape(16, -1)):
                case.put(kind, at + to + 17 * 32 * step, row)


def sorts():
    for kind in ("f16", "f32"):
        case = batch.case("u8", kind)
        case.code = call("vbitsort", pointer(kind, DST), pointer(kind, A), pointer("u32", B), 255)
        unsorted = records(case.read(kind, A, 255 * 32), case.read("u32", B, 255 * 32))
        case.put("u64", DST, sort_records(kind, unsorted.reshape(255, 32)))
        scores = batch.pools[kind].view(NUMPY[kind])[:4096]
        runs = sort_records(kind, records(scores, np.arange(4096)).reshape(-1, 64))
        batch.pools["runs " + kind] = batch.pools[kind].copy()
        batch.pools["runs " + kind].view(np.uint64)[A // 8:][:4096] = runs.ravel()
        for lengths, repeats, stop in (([64] * 4, 16, 0), ([1, 64, 33], 1, 0), ([64, 9], 1, 1)):
            case = batch.case("u8", "runs " + kind)
            lists = ", ".join(pointer(kind, A + 512 * i) for i in range(len(lengths)))
            case.code = (f"decltype({pointer(kind, 0)}) lists[] = {{{lists}}}; " +
                         call("vmrgsort4", pointer(kind, 32), "lists",
                              sum(n << 16 * i for i, n in enumerate(lengths)), repeats |
                              (2**len(lengths) - 1) << 8 | stop << 12))
            merged = np.concatenate([
                sort_records(kind,
                             np.concatenate([runs[4 * r + i][:n] for i, n in enumerate(lengths)]))
                for r in range(repeats)
            ])
            if stop:
                merged = merged[:1 + min(
                    list(merged).index(runs[i][n - 1]) for i, n in enumerate(lengths))]
                case.code += f"; {BARRIER}; *{pointer('s64', DST)} = get_vms4_sr()"
                case.put("u16", DST, [np.isin(runs[i], merged).sum() for i in range(4)])
            case.put("u64", 32, merged)


for chip in ("220x", "351x"):
    batch = Batch(chip)
    words = batch.pools["u32"].view(np.uint32)
    batch.pools["offsets"] = (words % 20000 * 4).view(np.uint8)
    batch.pools["block offsets"] = (words % 2500 * 32).view(np.uint8)
    for family in (arithmetic, copies, conversions, quantisation, comparisons, selections,
                   reductions, gathers, transposes, sorts):
        family()
    batch.run()
