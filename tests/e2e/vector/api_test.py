"""The Ascend C vector API against NumPy, in both forms and on both chips."""
import numpy as np

from model import (A, APPROXIMATE, B, BINARY, COMPARISONS, DST, NUMPY, SCALAR, UNARY, WITH_SCALAR,
                   Batch, Lanes, lanewise, records, relu, size, sort_records, tensor, tree_sum,
                   wide)

HEADER = '#include "kernel_operator.h"\nusing namespace AscendC;'
BITS = 0x8000_0f00_ffff_0001_a5a5_0000_ffff_ff01
MASK = f"uint64_t mask[] = {{{BITS % 2**64:#x}, {BITS >> 64:#x}}}; "
STRIDES = ((2, 17), (1, 9), (3, 0))
COUNT = 333
SPARE = 32 * 1024


def start(batch, code, to, source=None):
    """In `code`, {d}, {a}, {b} and {t} are tensors; {offsets} and {bits} lie where {b} does."""
    case = batch.case(to, source)
    to, source = (name.split()[0].rstrip("+") for name in case.pools)
    case.code = MASK + code.format(d=tensor(to, DST), a=tensor(source, A), b=tensor(
        source, B), t=tensor(to, SPARE), offsets=tensor("u32", B), bits=tensor("u8", B), n=COUNT)
    return case


def both_forms(batch, name, second, to, pool, function, approximate=False):
    source = pool.rstrip("+")
    widest = max(to, source, key=size)
    params = "{{2, 1, 3, 17, 9, 0}}" if "{b}" in second else "{{2, 1, 17, 9}}"
    for ending, lanes, strides in (("{n}", Lanes(widest, count=COUNT), ((1, None), ) * 3),
                                   (f"mask, 3, {params}", Lanes(widest, 3, BITS), STRIDES)):
        case = start(batch, f"{name}({{d}}, {{a}}, {second}{ending})", to, pool)
        lanewise(case, function, to, source, lanes, strides, "{b}" not in second)
        case.approximate = to if approximate else None


def arithmetic(batch):
    for second, table in (("", UNARY), ("{b}, ", BINARY), (f"{SCALAR}, ", WITH_SCALAR)):
        for i, (intrinsic, name, pools, function) in enumerate(table):
            pool = pools.split()[i % 2]
            both_forms(batch, name, second, pool.rstrip("+"), pool, function, intrinsic
                       in APPROXIMATE)
    for mode, rounded in (("RINT", np.rint), ("FLOOR", np.floor), ("CEIL", np.ceil),
                          ("TRUNC", np.trunc), ("ROUND",
                                                lambda x: np.trunc(x + np.copysign(0.5, x)))):
        both_forms(batch, "Cast", f"RoundMode::CAST_{mode}, ", "s32", "f16",
                   lambda d, a, b: rounded(wide(a)))
    both_forms(batch, "Cast", "RoundMode::CAST_NONE, ", "f16", "f32", lambda d, a, b: a)
    both_forms(batch, "AddReluCast", "{b}, ", "f16", "f32", lambda d, a, b: relu(a + b))
    both_forms(batch, "SubReluCast", "{b}, ", "f16", "f32", lambda d, a, b: relu(a - b))
    both_forms(batch, "MulCast", "{b}, ", "s8", "f16", lambda d, a, b: np.rint(a * b))
    both_forms(batch, "Copy", "", "f16", "f16", lambda d, a, b: a)
    both_forms(batch, "SetDeqScale(half(0.5)); CastDequant", "", "f16", "s32",
               lambda d, a, b: np.clip(a * 0.5, -65504, 65504))
    case = start(batch, "SetDeqScale(half(0.5)); AddDeqRelu({d}, {a}, {b}, 2500)", "f16", "s32")
    case.put("f16", DST,
             np.clip((case.read("s32", A, 2500) + case.read("s32", B, 2500)) * 0.5, 0, 65504))
    both_forms(batch, "SetDeqScale(half(0.5)); AddDeqRelu", "{b}, ", "f16", "s32",
               lambda d, a, b: np.clip((a + b) * 0.5, 0, 65504))
    # A mask form leaves its mask for the next call; a count form leaves every lane on.
    keep = "Adds<half, false>({d}, {a}, 3, MASK_PLACEHOLDER, 2, {{}})"
    for before, lanes in (("Duplicate({t}, 1, 70, 1, 1, 8)", Lanes("f16", 2, 2**70 - 1)),
                          ("SetVectorMask<half>(5); Duplicate({t}, 1, 70)", Lanes("f16", 2)),
                          ("SetMaskCount(); SetVectorMask<half, MaskMode::COUNTER>(300)",
                           Lanes("f16", count=300))):
        lanewise(start(batch, f"{before}; {keep}", "f16"), lambda d, a, b: a + b, "f16", "f16",
                 lanes, scalar=True)


def comparisons(batch):
    for name, holds in COMPARISONS.items():
        mode = f"CMPMODE::{name.upper()}"
        for code, scalar in ((f"Compare({{d}}, {{a}}, {{b}}, {mode}, 256)", False),
                             (f"Compares({{d}}, {{a}}, 3.f, {mode}, 64, 4, {{{{}}}})", True)):
            case = start(batch, code, "u8", "f32")
            bits = holds(case.read("f32", A, 256), 3 if scalar else case.read("f32", B, 256))
            case.put("u8", DST, np.packbits(bits, bitorder="little"))
    for mode, second in (("CMPMASK_SPR", "{b}"), ("TENSOR_SCALAR_MODE", "3"), ("TENSOR_TENSOR_MODE",
                                                                               "{b}")):
        for ending, lanes in (("{n}", Lanes("f16",
                                            count=COUNT)), ("mask, 3, {{}}", Lanes("f16", 3,
                                                                                   BITS))):
            case = start(
                batch, f"Select({{d}}, {{bits}}, {{a}}, {second}, SELMODE::VSEL_{mode}, {ending})",
                "f16")
            bits = np.unpackbits(case.ub[B:], bitorder="little")
            chosen = bits[lanes.lane + (0 if mode == "CMPMASK_SPR" else 128 * lanes.repeat)]
            lanewise(case, lambda d, a, b: np.where(chosen, a, b), "f16", "f16", lanes,
                     scalar=second == "3")


def reductions(batch, chip):
    values = batch.pools["f32"].view(np.float32)[A // 4:][:512]
    for code, wanted in (("ReduceRepeat<ReduceType::SUM>({d}, {a}, 64, 8, 1, 1, 8)",
                          tree_sum(values.reshape(8, 64))),
                         ("WholeReduceMin({d}, {a}, 9, 8, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
                          values.reshape(8, 64)[:, :9].min(1)),
                         ("ReduceDataBlock<ReduceType::MAX>({d}, {a}, 64, 8, 1, 1, 8)",
                          values.reshape(64,
                                         8).max(1)), ("BlockReduceSum({d}, {a}, 8, 64, 1, 1, 8)",
                                                      tree_sum(values.reshape(64, 8))),
                         ("PairReduceSum({d}, {a}, 8, 64, 1, 1, 8)",
                          tree_sum(values.reshape(256, 2))), ("ReduceSum({d}, {a}, {t}, 64, 8, 8)",
                                                              tree_sum(values)),
                         ("ReduceSum({d}, {a}, {t}, 512)", np.cumsum(tree_sum(values.reshape(
                             8, 64)))[-1] if chip == "220x" else tree_sum(values)),
                         ("ReduceMin({d}, {a}, {t}, {n})", values[:COUNT].min())):
        start(batch, code, "f32").put("f32", DST, wanted)
    case = start(batch, "ReduceMax({d}, {a}, {t}, {n}, true)", "f32")
    case.put("f32", DST, values[:COUNT].max())
    case.put("u32", 4, values[:COUNT].argmax())


def moves(batch):
    start(batch, "Duplicate({d}, 2.5f, {n})", "f32").put("f32", DST, [2.5] * COUNT)
    start(batch, "CreateVecIndex({d}, -4, {n})", "s32").put("s32", DST, np.arange(COUNT) - 4)
    lanes, case = Lanes("f16", 2, BITS), start(batch, "CreateVecIndex({d}, 1, mask, 2, 2, 17)",
                                               "f16")
    case.write("f16", lanes.index("f16", DST, 2, 17), 1 + lanes.repeat * 128 + lanes.lane)
    values = batch.pools["u16"].view(np.uint16)[A // 2:]
    for code, wanted in (
        ("Brcb({d}, {a}, 2, {{1, 8}})",
         np.repeat(values[:16], 16)), ("Transpose({d}, {a})", values[:256].reshape(16, 16).T),
        ("Transpose({d}, {a}, {bits}, {{2, 3, 4, 8, TransposeType::TRANSPOSE_NCHW2NHWC}})",
         values[:192].reshape(2, 3, 32).transpose(0, 2, 1)),
        ("Transpose({d}, {a}, {bits}, {{2, 3, 4, 8, TransposeType::TRANSPOSE_NHWC2NCHW}})",
         values[:192].reshape(2, 32, 3).transpose(0, 2, 1)),
        ("LocalTensor<uint16_t> to[16], from[16]; for (int i = 0; i < 16; ++i) "
         "{{ to[i] = {d}[16 * i]; from[i] = {a}[32 * i]; }} "
         "TransDataTo5HD(to, from, {{false, false, 2, 16, 1}})", values[:512].reshape(16, 32).T),
        ("uint64_t kept; GatherMask({d}, {a}, 2, true, 50, {{1, 2, 8, 0}}, kept); "
         "{d}.SetValue(50, kept)",
         [*values[1:50:2], *values[129:178:2], 50])):
        start(batch, code, "u16").put("u16", DST, wanted)
    batch.pools["u32 offsets"] = batch.pools["u32"].copy()
    offsets = np.random.default_rng(1).permutation(COUNT) * 32
    batch.pools["u32 offsets"].view(np.uint32)[B // 4:][:COUNT] = offsets
    case = start(batch, "Gather({d}, {a}, {offsets}, 4, {n})", "u32", "u32 offsets")
    case.put("u32", DST, case.view("u32")[(A + 4 + offsets) // 4])
    case = start(batch, "Gatherb({d}, {a}, {offsets}, 2, {{1, 8}})", "u32", "u32 offsets")
    case.put("u32", DST, [case.read("u32", A + at, 8) for at in offsets[:16]])


def sorts(batch):
    for kind, repeats in (("f32", 21), ("f16", 4)):
        case = start(
            batch,
            f"Sort<{'float' if kind == 'f32' else 'half'}, true>({{t}}, {{a}}, {{offsets}}, {{d}}, "
            f"{repeats}); PipeBarrier<PIPE_V>(); "
            f"Extract({{d}}, {tensor('u32', 256 * repeats)}, {{t}}, {repeats}); "
            f"PipeBarrier<PIPE_V>(); "
            f"Duplicate({{d}}[{32 * repeats}], 0, {(256 // size(kind) - 32) * repeats})",
            kind)
        wanted = sort_records(
            kind, records(case.read(kind, A, 32 * repeats), case.read("u32", B, 32 * repeats)))
        case.put("u8", DST, np.zeros(256 * repeats))
        case.put(kind, DST, wanted.astype(f"u{size(kind)}").view(NUMPY[kind]))
        case.put("u32", 256 * repeats, wanted >> np.uint64(32))


def only_351x(batch):
    for code, kind, function in (("Neg({d}, {a}, {n})", "s64",
                                  lambda d, a, b: -a), ("Add({d}, {a}, {b}, {n})", "u8",
                                                        lambda d, a, b: a + b),
                                 ("Prelu({d}, {a}, {b}, {n})", "f32",
                                  lambda d, a, b: np.where(a > 0, a, a * b)),
                                 ("AbsSub({d}, {a}, {b}, {n})", "f16",
                                  lambda d, a, b: np.abs(a - b)), ("Subs({d}, 3, {a}, {n})", "s32",
                                                                   lambda d, a, b: 3 - a),
                                 ("Divs({d}, {a}, 3, {n})", "f32",
                                  lambda d, a, b: a / np.float32(3)),
                                 ("Ands({d}, {a}, 77, {n})", "u16",
                                  lambda d, a, b: a & 77), ("Ors({d}, {a}, {b}, {n})", "u16",
                                                            lambda d, a, b: a | b[0]),
                                 ("ShiftRight({d}, {a}, {b}, {n})", "u32",
                                  lambda d, a, b: np.where(b < 32, a >> b % 32, 0)),
                                 ("ShiftLeft({d}, {a}, {b}, {n})", "u32",
                                  lambda d, a, b: np.where(b < 32, a << b % 32, 0)),
                                 ("Mull({t}, {d}, {a}, {b}, {n})", "s32",
                                  lambda d, a, b: a.astype(np.int64) * b >> 32),
                                 ("Truncate<float, RoundMode::CAST_FLOOR>({d}, {a}, {n})", "f32",
                                  lambda d, a, b: np.floor(a)),
                                 ("Interleave({d}, {t}, {a}, {b}, {n})", "u16",
                                  lambda d, a, b: np.stack([a, b], 1).ravel()[:COUNT]),
                                 ("DeInterleave({t}, {d}, {a}, {b}, {n})", "u16",
                                  lambda d, a, b: np.concatenate([a, b])[1::2])):
        lanewise(start(batch, code, kind), function, kind, kind, Lanes(kind, count=COUNT))
    case = start(batch, "Scatter({d}, {a}, {offsets}, 0, {n})", "u32", "u32 offsets")
    case.write("u32", case.read("u32", B, COUNT) // 4, case.read("u32", A, COUNT))
    # A block with no active lane gives the identity here, where 220x leaves its result alone.
    case = start(batch, "BlockReduceMax({d}, {a}, 1, 8, 1, 1, 8)", "f32")
    case.put("f32", DST, [case.read("f32", A, 8).max()] + [-np.inf] * 7)


def subnormals(batch, chip):
    tiny = "Duplicate({t}, 0x1p-140f, 8); PipeBarrier<PIPE_V>(); "
    start(batch, tiny + "Sqrt({d}, {t}, 8)", "f32").put("f32", DST,
                                                        [2.0**-70 * (chip == "220x")] * 8)
    start(batch, tiny + "Add({d}, {t}, {t}, 8)", "f32").put("f32", DST, [2.0**-139] * 8)
    start(
        batch, tiny + "static constexpr SqrtConfig exact = {{SqrtAlgo::PRECISION_0ULP_FTZ_FALSE}}; "
        "Sqrt<float, exact>({d}, {t}, 8)", "f32").put("f32", DST, [2.0**-70] * 8)


for chip in ("220x", "351x"):
    batch = Batch(chip, HEADER, "vendor")
    for family in (arithmetic, comparisons, moves, sorts):
        family(batch)
    reductions(batch, chip)
    subnormals(batch, chip)
    if chip == "351x":
        only_351x(batch)
    batch.run()
