"""Every fractal load, product and Fixpipe intrinsic, with counts and strides at their limits."""
import numpy as np

from model import BYTES, FLOATS, HALVES, TABLES, Batch, at, offsets, tensor

# NumPy's type, C0 and the C++ type; "nibble" stands for nibbles.
NIBBLE, BYTE, HALF, FLOAT = (("nibble", 64, "void"), ("i1", 32, "int8_t"), ("u2", 16, "half"),
                             ("u4", 8, "float"))
INT32 = np.dtype(np.int32)
BUFFERS = [("ca", "l0a"), ("cb", "l0b")]


def single_fractals(batch):
    for name, space in BUFFERS:
        batch.bursts(space, 512, "l1", 32 + 3 * 512, 5, 512, 3 * 512, 7 * 512)
        batch.call(f"load_cbuf_to_{name}({at(space, 512, 'int8_t')}, {at('l1', 32)}, 3, 5, 7, 2, "
                   "0, "
                   "false, addr_cal_mode_t(0))")
        j, r, c = np.indices((3, 16, 16))
        batch.write(space, 0, j * 256 + c * 16 + r,
                    batch.read("l1", 0, (9 - 2 * j) * 256 + r * 16 + c, "u2"), "u2")
        batch.call(f"LoadData({tensor(space, 0, 'half')}, {tensor('l1', 0, 'half')}, "
                   "LoadData2DParams(9, 3, 2, 0, 0, true, 1))")
        batch.bursts(space, 0, "l1", 512, 2, 512, 512, 0)
        batch.call(f"load_cbuf_to_{name}_s4({at(space, 0)}, {at('l1', 0)}, 1, 2, 0, 0, false)")
    for name, space in [("cbuf", "l1")] + (BUFFERS if batch.chip == "220x" else []):
        count = 255 if space == "l1" else 3
        batch.bursts(space, 1024, "gm", 1000 * 512, count, 512, 1024, 30 * 512)
        batch.call(f"load_gm_to_{name}({at(space, 1024, 'half')}, {at('gm', 0)}, 1000, {count}, "
                   "30, 1, "
                   "0, addr_cal_mode_t(0))")


def squares(batch, name, space, kind, src_part_gap=None):
    dtype, c0, element = kind
    side = max(c0, 16)
    parts = side * side // (16 * c0)
    unit = parts if src_part_gap is None else 1
    j, r, c = np.indices((2, side, side))

    def place(row, col, part_gap):
        return ((row // 16 + col // c0) * (1 + part_gap) * 16 + row % 16) * c0 + col % c0

    values = batch.read("l1", 0, (2 + 3 * j) * unit * 16 * c0 + place(r, c, src_part_gap or 0),
                        dtype)
    batch.write(space, 0, j * 20 * 16 * c0 + place(c, r, 2), values, dtype)
    batch.call(f"load_cbuf_to_{name}_transpose{'_s4' if kind is NIBBLE else ''}("
               f"{at(space, 0, element)}, {at('l1', 0)}, 2, 2, 3, 19, false, 2"
               f"{'' if src_part_gap is None else f', {src_part_gap}'})")


def rectangles(batch):
    for (name, space), kind, transposed in [(BUFFERS[0], HALF, 0), (BUFFERS[1], HALF, 1),
                                            (BUFFERS[0], BYTE, 1), (BUFFERS[1], FLOAT, 1),
                                            (BUFFERS[0], NIBBLE, 1)]:
        dtype, c0, element = kind
        source = offsets("nz", 7 * 16, 5 * c0, c0)[16:80, 3 * c0:]
        values = batch.read("l1", 0, source, dtype)
        values = values.T if transposed else values
        batch.write(space, 0, offsets("nz", 9 * 16, values.shape[1], c0)[:len(values)], values,
                    dtype)
        batch.call(f"load_cbuf_to_{name}{'_s4' if kind is NIBBLE else ''}({at(space, 0, element)}, "
                   f"{at('l1', 0)}, 1, 3, 4, 2, 7, 9, {transposed})")
    batch.bursts("l1", 64, "gm", (2 * 1000 + 5) * 512, 3, 1024, 4 * 512, -1000 * 512)
    batch.call(f"set_mte2_src_para(-1000); load_gm_to_cbuf_2dv2({at('l1', 64, 'half')}, "
               f"{at('gm', 0)}, "
               "5, 2, 4, 2, 3, 0, 0, 0)")
    for name, space in BUFFERS:
        batch.bursts(f"{space}_scale", 64, "l1", (2 * 9 + 1) * 32, 3, 4 * 32, 6 * 32, 9 * 32)
        batch.call(f"load_cbuf_to_{name}_mx(64, {at('l1', 0)}, 2, 1, 3, 4, 9, 6)")


def img2col_matrix(batch, kind, address=0, boundary=1 << 30):
    """Of a 2 x 9 x 12 map: a 2 x 3 filter, strides 1 and 2, dilations 2 and 1, pads 1, 2, 3, 0."""
    dtype, c0, _ = kind
    ho, wo, plane, kh, kw, c = np.indices((10, 7, 2, 2, 3, c0))
    h, w = ho + 2 * kh - 3, 2 * wo + kw - 1
    inside = (0 <= h) & (h < 9) & (0 <= w) & (w < 12)
    block = (address // 32 + (plane * 9 + h) * 12 + w) % (boundary // 32)
    values = batch.read("l1", 0, np.where(inside, block * c0 + c, 0), dtype)
    return np.where(inside, values, 5).reshape(70, -1)


def img2col(batch):
    layout = "zz" if batch.chip == "220x" else "nz"
    fmatrix = "3ul << 48 | 2ul << 40 | 1ul << 32 | 9 << 16 | 12"
    for kind in (BYTE, HALF, FLOAT) + ((NIBBLE,) if batch.chip == "220x" else ()):
        dtype, c0, element = kind
        window = img2col_matrix(batch, kind)[21:53, 3 * c0:7 * c0]
        arguments = f"{at('l1', 0)}, {4 * c0}, 32, {3 * c0}, 21, 2, 1, 3, 2, 1, 2, false, false"
        batch.write("l0a", 0, offsets(layout, 32, 4 * c0, c0), window, dtype)
        batch.call(f"set_fmatrix({fmatrix}); set_padding(5); img2colv2_cbuf_to_ca"
                   f"{'_s4' if kind is NIBBLE else ''}({at('l0a', 0, element)}, {arguments}, "
                   "false, "
                   f"false, {2 * c0})")
        if c0 > 16:
            continue
        batch.write("l0a", 0, offsets(layout, 4 * c0, 32, c0), window.T, dtype)
        rest = 2 | 1 << 6 | 3 << 12 | 2 << 20 | 1 << 28 | 2 << 36 | 1 << 46 | 2 * c0 << 48
        batch.call(f"img2colv2_cbuf_to_ca({at('l0a', 0, element)}, {at('l1', 0)}, "
                   f"{4 * c0 | 32 << 16 | 3 * c0 << 32 | 21 << 48}ul, {rest}ul)")
        batch.write("l0b", 0, offsets("zn", 32, 4 * c0, c0), window, dtype)
        batch.call(f"set_fmatrix(0); set_fmatrix_b({fmatrix}); img2colv2_cbuf_to_cb("
                   f"{at('l0b', 0, element)}, {arguments}, false, true, {2 * c0})")
    boundary = 8192 if batch.chip == "220x" else 0
    matrix = img2col_matrix(batch, HALF, 4096, boundary or 1 << 30)
    batch.write("l0a", 0, offsets(layout, 32, 32, 16), matrix[np.r_[3:19, 51:67], 96:128], "u2")
    batch.call(f"{f'SetLoadDataBoundary({boundary})' if boundary else ''}; "
               "SetLoadDataRepeat({3, 2, 0}); const uint8_t pads[] = {1, 2, 3, 0}; "
               f"LoadData({tensor('l0a', 0, 'uint16_t')}, {tensor('l1', 4096, 'uint16_t')}, "
               "LoadData3DParamsV2<uint16_t>(pads, 9, 12, 32, 32, 16, 96, 3, 2, 1, 3, 2, 1, 2, "
               "false, "
               "false, 5))")


def operands(batch, source):
    batch.load("l1", 0, source, 32768)
    for (name, space), start in zip(BUFFERS, (0, 32)):
        batch.bursts(space, 0, "l1", start * 512, 1, 16384, 0, 0)
        batch.call(f"load_cbuf_to_{name}({at(space, 0, 'half')}, {at('l1', 0)}, {start}, 32, 1, 0, "
                   "false)", check=False)


def products(batch):
    layout = "zz" if batch.chip == "220x" else "nz"
    c = offsets("nz", 32, 48, 16)
    kinds = [("mad", "f2", 16, "half", HALVES), ("mad", "f4", 8, "float", FLOATS),
             ("mad", "i1", 32, "int8_t", BYTES), ("mad_s4", "nibble", 64, "void", 0)]
    for name, dtype, c0, element, source in kinds[:4 if batch.chip == "220x" else 3]:
        total = "f4" if dtype[0] == "f" else INT32
        operands(batch, source)
        places = f"{at('l0a', 0, element)}, {at('l0b', 0, element)}"
        b = batch.read("l0b", 0, offsets("zn", 69, 48, c0), dtype).astype(float)
        product = batch.read("l0a", 0, offsets(layout, 32, 69, c0), dtype) @ b
        batch.write("l0c", 1024, c, product, total)
        batch.call(f"{name}({at('l0c', 1024)}, {places}, 32, 69, 48, 0, false, false, true)")
        batch.write("l0c", 1024, c, 2 * product, total)
        batch.call(f"{name}({at('l0c', 1024)}, {places}, {32 | 69 << 12 | 48 << 24}ul)")
        batch.load("l1", 65536, FLOATS, 256)
        batch.bursts("bt", 64, "l1", 65536, 1, 256, 0, 0)
        row = batch.read("l0a", 0, np.arange(69), dtype) @ b
        batch.write("l0c", 0, offsets("nz", 1, 48, 16)[0],
                    row + batch.read("bt", 64, np.arange(48), total), total)
        batch.call(f"DataCopy({tensor('bt', 64, 'float')}, {tensor('l1', 65536, 'float')}, 64); "
                   f"pipe_barrier(PIPE_ALL); {name}({at('l0c', 64 << 32)}, {places}, 1, 69, 48, 0, "
                   "false, true, false)")
        if dtype == "f4" and batch.chip == "220x":
            batch.write("l0c", 0, c,
                        batch.read("l0a", 0, offsets("zz", 32, 80, 8)[:, :69], "f4") @ b,
                        "f4")
            batch.call(f"mad({at('l0c', 0)}, {places}, 32, 69, 48, 0, true, false, true)")


def hf32(batch):
    half_step = 2.0 ** (-12 if batch.chip == "220x" else -11)
    batch.preset(TABLES + 32768, np.r_[np.full(4096, 1 + half_step), np.ones(4096)].astype("f4"))
    operands(batch, TABLES + 32768)
    for setting, value in [("SetHF32Mode(false)", 1 + half_step), ("SetHF32Mode(true)", 1),
                           ("SetHF32TransMode(HF32TransMode::NEAREST_ZERO)", 1 + 2 * half_step)]:
        batch.write("l0c", 0, np.arange(256), value, "f4")
        batch.call(f"{setting}; Mmad({tensor('l0c', 0, 'float')}, {tensor('l0a', 0, 'float')}, "
                   f"{tensor('l0b', 0, 'float')}, MmadParams(16, 16, 1, 0, false, true))")


def sparse(batch):
    choices = np.random.default_rng(3).integers(0, 3, 8192).reshape(-1, 2)
    codes = np.sort(choices).reshape(-1, 4)
    batch.preset(TABLES + 8192, (codes << np.arange(0, 8, 2)).sum(1).astype("u1"))
    operands(batch, BYTES)
    batch.load("l1", 65536, TABLES + 8192, 2048)
    stored = offsets("zn", 64, 32, 32) + 512
    dense = np.zeros((128, 32))
    k, n = np.indices(stored.shape)
    np.add.at(dense, (k // 2 * 4 + k % 2 + codes.ravel()[stored], n),
              batch.read("l1", 0, stored, "i1"))
    a = batch.read("l0a", 0, offsets("zz", 16, 128, 32), "i1")
    batch.bursts("l0b", 1024, "l1", 512, 1, 2048, 0, 0)
    batch.write("l0c", 0, offsets("nz", 16, 32, 16), a @ dense, INT32)
    batch.call(f"load_cbuf_to_cb_sp({at('l0b', 1024)}, {at('l1', 65536 << 32)}, 1, 4); "
               f"pipe_barrier(PIPE_ALL); mad_sp({at('l0c', 0, 'int32_t')}, "
               f"{at('l0a', 0, 'int8_t')}, "
               f"{at('l0b', 1024, 'int8_t')}, 16, 128, 32, 0, false, true)")


def results(batch, dtype, c0, element, source):
    """Leaves 32 x 64 results at the start of L0C."""
    layout = "zz" if batch.chip == "220x" else "nz"
    operands(batch, source)
    values = (batch.read("l0a", 0, offsets(layout, 32, 64, c0), dtype).astype(float) @
              batch.read("l0b", 0, offsets("zn", 64, 64, c0), dtype))
    batch.write("l0c", 0, offsets("nz", 32, 64, 16), values, "f4" if dtype == "f2" else INT32)
    batch.call(f"mad({at('l0c', 0)}, {at('l0a', 0, element)}, {at('l0b', 0, element)}, 32, 64, "
               "64, 0, "
               "false, false, true)")
    return values


def parameter(scale, offset=0, signed=False):
    return (np.asarray(scale, "f4").view("u4").astype("u8") |
            np.uint64((offset & 511) << 37 | signed << 46))


def fixpipe(batch):
    r, c = np.indices((32, 64))
    old = batch.chip == "220x"

    def call(to, element, m, n, stride, mode, relu=0, split=0, nd=1):
        modes = f"0, {mode}, {relu}, {split}, {nd}"
        if not old:
            modes = f"0, 0, {modes}" + ", 0" * 11
        return (f"copy_matrix_cc_to_{'gm' if to == 'gm' else 'cbuf'}({at(to, 0)}, "
                f"{at('l0c', 0, element)}, 0, {n}, {m}, {stride}, 32, {modes})")

    values = results(batch, "f2", 16, "half", HALVES)
    batch.write("gm", 0, (r * 30000 + c)[:29, :61], values[:29, :61], "f4")
    batch.call(call("gm", "float", 29, 61, 30000, "NoQuant"))
    batch.write("l1", 0, offsets("nz", 48, 64, 16)[:32], np.maximum(values, 0), "f2")
    batch.call(call("l1", "float", 32, 64, 48 if old else 768, "F322F16", relu=1, nd=0))
    batch.write("gm", 0, offsets("nz", 32, 64, 8), values, "f4")
    batch.call(f"copy_matrix_cc_to_gm({at('gm', 0)}, {at('l0c', 0, 'float')}, 64 << 4 | 32 << 16 | "
               f"{32 if old else 256}ul << 32, 32 | 1ul << 42)")
    batch.write("gm", 0, (c // 32 * 9000 + r * 40 + c % 32), values, "f4")
    batch.call(("set_nd_para(2 | 4 << 16 | 9000ul << 32); " if old else
                "set_loop3_para(2 | 64 << 16 | 9000ul << 32); ") +
               call("gm", "float", 32, 32, 40, "NoQuant") + "; SetFixpipeNz2ndFlag(1, 0, 0)")
    batch.write("gm", 0, r * 64 + c,
                np.clip(np.rint(np.clip(values * 9, -256, 255)) - 20, -128, 127), "i1")
    batch.call(f"set_quant_pre({parameter(9, -20, True)}ul); " +
               call("gm", "float", 32, 64, 64, "QF322B8_PRE"))
    batch.write("gm", 0, r * 64 + c, np.where(values < 0, values / 4, values), "f2")
    batch.call("set_lrelu_alpha(0.25); " + call("gm", "float", 32, 64, 64, "F322F16", relu=2))
    batch.write("gm", FLOATS, r * 64 + c, batch.read("gm", FLOATS, r * 64 + c, "f4") + values, "f4")
    batch.call(f"SetAtomicAdd<float>(); Fixpipe({tensor('gm', FLOATS, 'float')}, "
               f"{tensor('l0c', 0, 'float')}, FixpipeParamsV220(64, 32, 32, 64, false)); "
               "SetAtomicNone()")
    # Its strides count in the chip's own units.
    batch.write("gm", 0, offsets("nz", 48, 64, 16)[:32], values, "f4")
    batch.call(f"Fixpipe<float, float, CFG_NZ>({tensor('gm', 0, 'float')}, "
               f"{tensor('l0c', 0, 'float')}, FixpipeParamsV220(64, 32, 32, {96 if old else 768}, "
               "false))")
    batch.write("gm", 0, (c // 32 * 7000 + r * 48 + c % 32), values, "f4")
    batch.call(f"Fixpipe({tensor('gm', 0, 'float')}, {tensor('l0c', 0, 'float')}, "
               f"FixpipeParamsV220(32, 32, 32, 48, false, NoQuant, 0, 2, {4 if old else 64}, 7000, "
               "0)); SetFixpipeNz2ndFlag(1, 0, 0)")
    if not old:
        batch.write("gm", 0, (c * 50 + r)[:16], values[::2], "f4")
        batch.call(f"set_channel_para(2ul << 48); copy_matrix_cc_to_gm({at('gm', 0)}, "
                   f"{at('l0c', 0, 'float')}, 64 << 4 | 16 << 16 | 50ul << 32, 32 | 1ul << 62)")

    values = results(batch, "i1", 32, "int8_t", BYTES)
    scales = (np.arange(64) + 1) / 64
    batch.preset(TABLES, parameter(scales, 100))
    batch.load("l1", 65536, TABLES, 512)
    batch.write("gm", 0, r * 64 + c,
                np.clip(np.rint(np.clip(values * scales, -256, 255)) + 100, 0, 255), "u1")
    batch.call("FixpipeParamsV220 params(64, 32, 32, 64, false); params.quantPre = VREQ8; "
               f"Fixpipe({tensor('gm', 0, 'uint8_t')}, {tensor('l0c', 0, 'int32_t')}, "
               f"{tensor('l1', 65536, 'uint64_t')}, params)")
    batch.write("gm", 0, r * 64 + c, values * scales + 0.0, "f2")
    batch.call(f"copy_cbuf_to_fbuf({at('fb', 1024)}, {at('l1', 65536)}, 1, {4 if old else 8}, 0, "
               "0); "
               "pipe_barrier(PIPE_ALL); set_fpc(8 << 8); " +
               call("gm", "int32_t", 32, 64, 64, "VDEQF16"))
    batch.write("gm", 0, r * 64 + c, values // 8, "i2")
    batch.call("set_quant_pre(2ul << 32); " + call("gm", "int32_t", 32, 64, 64, "SHIFTS322S16"))


for chip in ("220x", "351x"):
    cube = Batch("intrinsics", chip, "__cube__")
    cube.load("l1", 0, 0, 1 << 18)
    single_fractals(cube)
    for kind in (NIBBLE, BYTE, HALF, FLOAT):
        squares(cube, *BUFFERS[1], kind, None if chip == "220x" else 4)
        if chip == "220x" and kind is not NIBBLE:
            squares(cube, *BUFFERS[0], kind)
    if chip == "351x":
        rectangles(cube)
    img2col(cube)
    products(cube)
    hf32(cube)
    if chip == "220x":
        sparse(cube)
    fixpipe(cube)
    cube.run()
