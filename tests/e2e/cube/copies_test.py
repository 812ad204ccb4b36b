"""Every DMA intrinsic and form of DataCopy, with counts and strides at their limits."""
import numpy as np

from model import BYTES, FLOATS, HALVES, TABLES, Batch, at, tensor

WIDTHS = [(8, "u1", "uint8_t"), (16, "u2", "uint16_t"), (32, "u4", "uint32_t")]


def blocks(size):
    return -(-size // 32) * 32


def block_copy(batch, name, to, source, extra=""):
    """Three forms: a gap of 65535 blocks where GM allows it, 4095 bursts, and packed."""
    src_gap, dst_gap = (65535 if source == "gm" else 5), (65535 if to == "gm" else 2)
    far = 0 if source == "gm" else 32768
    for count, size, gaps, form in [(3, 2, (src_gap, dst_gap), 0), (4095, 1, (0, 0), 0),
                                    (2, 3, (src_gap, dst_gap), 1)]:
        if count > 1000 and "gm" not in (to, source):
            continue
        batch.bursts(to, far, source, 64, count, size * 32, (size + gaps[1]) * 32,
                     (size + gaps[0]) * 32)
        packed = f"{count << 4 | size << 16 | gaps[0] << 32 | gaps[1] << 48}ul"
        rest = packed if form else f"0, {count}, {size}, {gaps[0]}, {gaps[1]}"
        batch.call(f"{name}({at(to, far)}, {at(source, 64)}, {rest}{extra})")
    batch.bursts(to, far, source, 1024, 2, 96, (3 + dst_gap) * 32, (3 + src_gap) * 32)
    batch.call(f"DataCopy({tensor(to, far, 'half')}, {tensor(source, 1024, 'half')}, "
               f"DataCopyParams(2, 3, {src_gap}, {dst_gap}))")


def padded(batch, to, dst, src, dtype, count, size, steps, left, right, value):
    width = np.dtype(dtype).itemsize
    for i in range(count):
        data = batch.read("gm", src + i * steps[1], np.arange(size // width), dtype)
        row = np.full(blocks(size + (left + right) * width) // width,
                      data[0] if value is None else value, dtype)
        row[left:left + data.size] = data
        batch.write(to, dst + i * steps[0], np.arange(row.size), row, dtype)


def to_nz(batch, to, dtype, count, rows, cols, src_steps, column_blocks, row_blocks, dst_step):
    """`src_steps` are elements between matrices, rows and columns."""
    c0 = 32 // np.dtype(dtype).itemsize
    i, r, c = np.indices((count, rows, -(-cols // c0) * c0))
    source = i * src_steps[0] + r * src_steps[1] + np.minimum(c, cols - 1) * src_steps[2]
    values = np.where(c < cols, batch.read("gm", 4, source, dtype), 0)
    batch.write(to, 64, i * dst_step + (c // c0 * column_blocks + r * row_blocks) * c0 + c % c0,
                values, dtype)


def byte_copies(batch):
    for bits, dtype, element in WIDTHS:
        width, most = bits // 8, 256 // bits
        for left, right in [(0, 0), (most, most), (0, 1)]:
            step = blocks(44 + (left + right) * width) + 64
            padded(batch, "ub", 96, 3, dtype, 3, 44, (step, 2000044), left, right,
                   0x7a if left + right else None)
            batch.call(f"set_mov_pad_val(0x7a); copy_gm_to_ubuf_align_b{bits}({at('ub', 96)}, "
                       f"{at('gm', 3)}, 0, 3, 44, {left}, {right}, 2000000, 2)")
        batch.bursts("gm", 7, "ub", 64, 3, 36, 2000036, 96)
        batch.call(f"copy_ubuf_to_gm_align_b{bits}({at('gm', 7)}, {at('ub', 64)}, 0, 3, 36, 0, 0, "
                   "1, "
                   "2000000)")
        padded(batch, "ub", 32, 8, dtype, 2, 20, (blocks(20 + 5 * width) + 32, 27), 2, 3, 9)
        batch.call(f"DataCopyPad({tensor('ub', 32, element)}, {tensor('gm', 8, element)}, "
                   "DataCopyExtParams{2, 20, 7, 1, 0}, {true, 2, 3, 9})")
        batch.bursts("gm", 16, "ub", 32, 2, 20, 27, 64)
        batch.call(f"DataCopyPad({tensor('gm', 16, element)}, {tensor('ub', 32, element)}, "
                   "DataCopyParams{2, 20, 1, 7})")


def atomics(batch):
    def as_bf16(values):
        return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)

    cases = [("f32", "f4", FLOATS, "add"), ("f16", "f2", HALVES, "max"), ("s8", "i1", BYTES, "min"),
             ("s16", "i2", BYTES, "max"), ("s32", "i4", BYTES, "min"),
             ("bf16", "u2", TABLES, "add")]
    batch.preset(TABLES, as_bf16(np.arange(-64, 64)))
    for name, dtype, source, operation in cases:
        dtype = np.dtype(dtype)
        batch.load("ub", 0, source + 128, 64)
        index = np.arange(64 // dtype.itemsize)
        old, new = batch.read("gm", source, index, dtype), batch.read("ub", 0, index, dtype)
        result = {"add": np.add, "max": np.maximum, "min": np.minimum}[operation](old, new)
        if name == "bf16":
            result = as_bf16(2 * np.arange(32) - 64)
        batch.write("gm", source, index, result, dtype)
        batch.call(f"set_atomic_{name}(); set_atomic_{operation}(); copy_ubuf_to_gm("
                   f"{at('gm', source)}, {at('ub', 0)}, 0, 1, 2, 0, 0); set_atomic_none()")


def software_layouts(batch):
    to_nz(batch, "ub", "u2", 2, 3, 21, (300, 50, 1), 7, 2, 512)
    batch.call(f"DataCopy({tensor('ub', 64, 'half')}, {tensor('gm', 4, 'half')}, "
               "Nd2NzParams(2, 3, 21, 300, 50, 7, 2, 512))")
    i, r, c = np.indices((2, 5, 32))
    batch.write("gm", 0, i * 1000 + r * 70 + c,
                batch.read("ub", 0, i * 512 + (c // 16 * 9 + r) * 16 + c % 16, "u4"), "u4")
    batch.call(f"DataCopy({tensor('gm', 0, 'float')}, {tensor('ub', 0, 'float')}, "
               "Nz2NdParamsFull(2, 5, 32, 2, 9, 70, 1000))")
    far = np.array([0, 2])[:, None] * 87 + np.r_[16:40, 47:71]
    slices = ("SliceInfo far[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}}, "
              "near[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};")
    batch.write("ub", 0, np.arange(96), batch.read("gm", 8192, far.ravel(), "u4"), "u4")
    batch.call(f"{slices} DataCopy({tensor('ub', 0, 'float')}, {tensor('gm', 8192, 'float')}, "
               "near, far, 2)")
    batch.write("gm", 0, far.ravel(), batch.read("ub", 0, np.arange(96), "u4"), "u4")
    batch.call(f"{slices} DataCopy({tensor('gm', 0, 'float')}, {tensor('ub', 0, 'float')}, "
               "far, near, 2)")


def strided_in(batch, to, name, suffix):
    padded(batch, to, 64, 2, "u2", 3, 10, (96, 2000000), 1, 2, 0x1234)
    batch.call(f"set_pad_val_{suffix}(0x1234); {name}({at(to, 64, 'half')}, {at('gm', 2, 'half')}, "
               "0, 3, 10, 1, 2, true, 0, 2000000, 96)")
    for i, j in np.ndindex(2, 3):
        start = 64 + i * 1024 + j * 64
        batch.write(to, start, np.arange(32), 0x1234, "u2")
        batch.bursts(to, start, "gm", i * 2000000 + j * 500, 4, 10, 10, 77)
    batch.call(f"set_loop_size_{suffix}(2 << 21 | 3); set_loop1_stride_{suffix}(64ul << 40 | 500); "
               f"set_loop2_stride_{suffix}(1024ul << 40 | 2000000); {name}({at(to, 64, 'half')}, "
               f"{at('gm', 0, 'half')}, 0, 4, 10, 0, 0, true, 0, 77, 10); "
               f"set_loop_size_{suffix}(1 << 21 | 1)")


def new_vector_paths(batch):
    strided_in(batch, "ub", "copy_gm_to_ubuf_align_v2", "outtoub")
    for i, j in np.ndindex(2, 3):
        batch.bursts("gm", i * 2000000 + j * 500, "ub", i * 1024 + j * 64, 4, 10, 77, 10)
    batch.call("SetLoopModePara({3, 2, 64, 500, 1024, 2000000}, DataCopyMVType::UB_TO_OUT); "
               f"copy_ubuf_to_gm_align_v2({at('gm', 0)}, {at('ub', 0)}, 0, 4, 10, 0, 77, 10); "
               "ResetLoopModePara(DataCopyMVType::UB_TO_OUT)")
    padded(batch, "ub", 0, 12, "u4", 3, 48, (64, 0), 0, 0, None)
    batch.call(f"DataCopyPad({tensor('ub', 0, 'float')}, {tensor('gm', 12, 'float')}, "
               "DataCopyExtParams{3, 48, -48, 0, 0}, DataCopyPadExtParams<float>())")
    for (bits, dtype, _), constant in zip(WIDTHS, (1, 0, 1)):
        r, c = np.indices((3, 4))
        values = batch.read("gm", 0, r + c * 100000, dtype)
        filler = {"constant_values": 5} if constant else {"mode": "edge"}
        values = np.pad(values, ((2, 1), (1, 3)), **filler)
        r, c = np.indices(values.shape)
        batch.write("ub", 32, r * 11 + c, values, dtype)
        batch.call("set_loop0_stride_nddma(100000ul << 20 | 1); "
                   "set_loop1_stride_nddma(1 << 20 | 11);"
                   "set_loop2_stride_nddma(0); set_loop3_stride_nddma(0); "
                   "set_loop4_stride_nddma(0);"
                   "set_pad_cnt_nddma(1 << 8 | 2); set_pad_val_nddma(5); nd_dma_dci(); "
                   f"nddma_out_to_ub_b{bits}({at('ub', 32)}, {at('gm', 0)}, 0, 4, 3, 1, 1, 1, 1, "
                   "3, "
                   f"{constant}, 0)")
    block_copy(batch, "copy_ubuf_to_cbuf", "l1", "ub")


def tables(batch):
    batch.load("l1", 0, HALVES, 4096)
    unit = 64 if batch.chip == "220x" else 32
    batch.bursts("bt", 64, "l1", 32, 2, 2 * unit, 4 * unit, 2 * unit + 96)
    batch.call(f"copy_cbuf_to_bt(64, {at('l1', 32, 'float')}, 0, 2, 2, 3, 2)")
    batch.write("bt", 128, np.arange(unit), batch.read("l1", 64, np.arange(unit), "f2"), "f4")
    batch.call(f"copy_cbuf_to_bt(128, {at('l1', 64, 'half')}, 1 << 3 | 1 << 4 | 2 << 16)")
    batch.bursts("fb", 128, "l1", 32, 2, 2 * unit, 6 * unit, 2 * unit + 96)
    batch.call(f"copy_cbuf_to_fbuf({at('fb', 128)}, {at('l1', 32)}, 2, 1, 3, 2)")
    batch.bursts("fb", 0, "l1", 256, 1, 256, 0, 0)
    batch.call(f"DataCopy({tensor('fb', 0, 'uint64_t')}, {tensor('l1', 256, 'uint64_t')}, 32)")


def fills(batch, buffer, space, unit):
    for value, dtype, bits in [("half(1.5)", "u2", 0x3e00), ("0x11223344u", "u4", 0x11223344),
                               ("_bf16", "u2", 0x4000)]:
        size = unit // np.dtype(dtype).itemsize
        batch.write(space, 512, np.arange(3)[:, None] * 7 * size + np.arange(2 * size), bits, dtype)
        suffix, value = (value, "bfloat16_t(2)") if value == "_bf16" else ("", value)
        batch.call(f"create_{buffer}_matrix{suffix}({at(space, 512)}, 5l << 32 | 2 << 16 | 3, "
                   f"{value})")
    batch.write(space, 0, np.arange(2)[:, None] * unit + np.arange(unit // 4), 2.5, "f4")
    batch.call(f"Fill({tensor(space, 0, 'float')}, InitConstValueParams<float>(2, 1, 3, 2.5))")


for chip in ("220x", "351x"):
    vector = Batch("vector", chip, "__vector__")
    vector.load("ub", 0, 100000, 180000 // 32 * 32)
    block_copy(vector, "copy_gm_to_ubuf", "ub", "gm")
    block_copy(vector, "copy_ubuf_to_gm", "gm", "ub")
    block_copy(vector, "copy_ubuf_to_ubuf", "ub", "ub")
    byte_copies(vector)
    atomics(vector)
    software_layouts(vector)
    if chip == "351x":
        new_vector_paths(vector)
    vector.run()

    cube = Batch("cube", chip, "__cube__")
    cube.load("l1", 0, 100000, 180000 // 32 * 32)
    block_copy(cube, "copy_gm_to_cbuf", "l1", "gm", ", PAD_NONE")
    for (bits, dtype, element), suffix in zip(WIDTHS, ("b8", "b16", "b32s")):
        width = bits // 8
        to_nz(cube, "l1", dtype, 2, 5, 37, (65535, 65535 // 3, 1), 11, 2, 4096)
        cube.call(f"copy_gm_to_cbuf_multi_nd2nz_{suffix}({at('l1', 64)}, {at('gm', 4)}, 0, 2, 5, "
                  "37, "
                  "65535, 21845, 11, 2, 4096)")
        for layout, steps in [("nd", (90000, 70000, 1)), ("dn", (90000, 1, 7000))]:
            if chip == "351x":
                to_nz(cube, "l1", dtype, 2, 5, 37, steps, 11, 2, 200 * 32 // width)
                cube.call("set_mte2_nz_para(200ul << 48 | 11ul << 32 | 2 << 16 | 2); "
                          f"copy_gm_to_cbuf_multi_{layout}2nz({at('l1', 64, element)}, "
                          f"{at('gm', 4)}, "
                          f"0, {max(steps[1:]) * width}, 0, 5, 37, {90000 * width}, false)")
    tables(cube)
    fills(cube, "cbuf", "l1", 32)
    if chip == "220x":
        block_copy(cube, "copy_cbuf_to_gm", "gm", "l1")
        fills(cube, "ca", "l0a", 512)
        fills(cube, "cb", "l0b", 512)
    else:
        strided_in(cube, "l1", "copy_gm_to_cbuf_align_v2", "outtol1")
    cube.run()
