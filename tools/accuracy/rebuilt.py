"""How each row of silicon.csv is rebuilt from the kernels in firmware/silicon."""
from dataclasses import dataclass, replace

Pairs = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Workload:
    chip: str
    kernel: str
    blocks: int
    arguments: tuple[str, ...]
    defines: Pairs
    # The run does 1/factor of the measured work, and its times are multiplied back.
    factor: float = 1
    # The same, for the parts of the chip that must shrink to keep that proportion.
    l2_factor: float = 1


def scratch(*sizes: int) -> tuple[str, ...]:
    return tuple(f"scratch:{size}" for size in sizes)


def numbers(*values: int) -> tuple[str, ...]:
    return tuple(f"u64:{value}" for value in values)


def add(chip: str, blocks: int, **defines: int) -> Workload:
    factor = 2048 if "SCALAR" in defines else 32 if blocks == 1 else 1
    share = 8192 * 8192 // factor // blocks // 128 * 128
    n = share * blocks
    return Workload(chip, "add.s", blocks, scratch(2 * n, 2 * n, 2 * n) + numbers(n),
                    tuple(defines.items()), 8192 * 8192 / n, factor)


def copy(chip: str, blocks: int, cols: int = 12288, rows: int = 12288, **defines: int) -> Workload:
    factor = 64 if defines["TILE_ROWS"] == 1 else 1
    rows //= factor
    return Workload(chip, "copy.s", blocks, scratch(2 * rows * cols) + numbers(rows, cols),
                    tuple(defines.items()), factor, factor)


def matmul(chip: str, size: int, grid: tuple[int, int], **defines: int) -> Workload:
    """A lone block does only two rows of tiles."""
    down, across = grid
    share_m = size // down
    share_n = -(-size // across // 256) * 256
    tile_m = defines.get("TM", 128)
    if grid == (1, 1):
        share_m, share_n = 2 * tile_m, size
    m, n = share_m * down, min(size, share_n * across)
    buffers = scratch(2 * m * size, 2 * n * size, 4 * m * n)
    return Workload(chip, "matmul.s", down * across,
                    buffers + numbers(m, n, size) + scratch(size * size // 32),
                    (*defines.items(), ("SHARE_M", share_m), ("SHARE_N", share_n)),
                    size * size / (m * n))


def unit(**defines: int) -> Workload:
    return Workload("220x", "unit.s", 1, (), tuple(defines.items()))


def with_repeats(workload: Workload, repeats: int) -> Workload:
    return replace(workload, defines=(*workload.defines, ("REPEATS", repeats)))


def rebuild() -> dict[str, Workload]:
    """By the start of a row's id."""
    wide = {"TILE_ROWS": 64, "TILE_COLS": 1024}
    to_l1 = {"TILE_ROWS": 64, "TILE_COLS": 256, "TO_L1": 1}
    all_220 = {"TILE_ROWS": 128, "SHARED": 1}
    all_351 = {"TILE_ROWS": 256, "SHARED": 1, "TO_L1": 1}
    small = {"TM": 64, "TN": 64, "BUFFERS": 1}
    tuned = {"A_STEPS": 4, "B_STEPS": 4}
    return {
        "add_220_c0": add("220x", 1, SCALAR=1),
        "add_220_c1": add("220x", 1),
        "add_220_c2": add("220x", 48),
        "add_220_c4": add("220x", 48, CHUNK=16384, BUFFERS=2),
        "add_220_c5": add("220x", 48, CHUNK=16384, BUFFERS=2, BYPASS=1),
        "add_220_c6": add("220x", 48, CHUNK=16256, BUFFERS=2, BYPASS=1, APART=1),
        "add_351_c0": add("351x", 1, SCALAR=1),
        "add_351_c1": add("351x", 1),
        "add_351_c3": add("351x", 64, CHUNK=21760),
        "add_351_c5": add("351x", 64, CHUNK=21760, BUFFERS=2, BYPASS=1),
        "gm2ub_220_s1": copy("220x", 48, TILE_ROWS=1),
        "gm2ub_220_s3": copy("220x", 48, **wide),
        "gm2ub_220_s4": copy("220x", 48, cols=12287, **wide),
        "gm2ub_220_s5": copy("220x", 48, PASSES=4, **wide),
        "gm2l1_220_s1": copy("220x", 24, TILE_ROWS=64, TO_L1=1),
        "gm2l1_220_s3": copy("220x", 24, cols=12287, **to_l1),
        "gm2ub_351_s1": copy("351x", 64, TILE_ROWS=1),
        "gm2ub_351_s2": copy("351x", 64, TILE_ROWS=64),
        "gm2ub_351_s4": copy("351x", 64, cols=12287, **wide),
        "gm2ub_351_s6": copy("351x", 64, BANDS=4, PASSES=4, **wide),
        "gm2l1_351_s2": copy("351x", 32, **to_l1),
        "gm2l1_351_s3": copy("351x", 32, cols=12287, **to_l1),
        "gm2ub_220_s7": copy("220x", 48, cols=512, rows=6144, **all_220),
        "gm2ub_220_s8": copy("220x", 48, cols=512, rows=6144, ROTATE=1, **all_220),
        "gm2l1_351_s6": copy("351x", 32, cols=512, rows=8192, **all_351),
        "gm2l1_351_s7": copy("351x", 32, cols=512, rows=8192, ROTATE=1, **all_351),
        "mmlib_220_c0": matmul("220x", 8192, (1, 1), **small),
        "mmlib_220_c1": matmul("220x", 8192, (1, 1), BUFFERS=1),
        "mmlib_220_c3": matmul("220x", 8192, (4, 6), BUFFERS=1),
        "mmlib_351_c0": matmul("351x", 8192, (1, 1), **small),
        "mmlib_351_c1": matmul("351x", 8192, (1, 1), TM=256, BUFFERS=1),
        "mm_220": matmul("220x", 8192, (4, 6), A_STEPS=8, B_STEPS=4),
        "mm_351": matmul("351x", 8192, (4, 8), TM=256, **tuned),
        "mxfp4_351": matmul("351x", 8192, (4, 8), TM=256, TK=256, MX_BITS=4, A_STEPS=2,
                            B_STEPS=2, SCALE_STEPS=8),
        "pto_gemm_6144": matmul("220x", 6144, (4, 6), WIDE_OUT=1, **tuned),
        "pto_mxfp8_6144": matmul("351x", 6144, (4, 8), TK=128, MX_BITS=8,
                                 SCALE_STEPS=24, **tuned),
        "bank_220_s1": unit(COUNT=1000, SRC1=0x10100, DST=0x20000),
        "bank_220_s2": unit(COUNT=1000, SRC1=0x4000, DST=0x10000),
        "bank_220_s4": unit(COUNT=1000, SRC1=0x10100, DST=0x4000),
        "bank_220_s5": unit(COUNT=1000, SRC1=0x10100, DST=0x4020),
        **{f"nd2nz_220_stride{stride}":
           Workload("220x", "to_nz.s", 1, numbers(8192 // 6, 8192 // 8), (("STRIDE", stride),))
           for stride in (144, 145)},
        "mmad_n256_uf_on": unit(OPERATION=4, COUNT=8, UNIT_FLAG=1),
        "mmad_n256_uf_off": unit(OPERATION=4, COUNT=8),
        "vexp_rep1": unit(OPERATION=1, REPEATS=1),
        "vexp_rep128": unit(OPERATION=1, REPEATS=128),
        "vadd_fit": unit(OPERATION=0),
        "vdiv_fit": unit(OPERATION=2),
        "vmaxs_fit": unit(OPERATION=3),
    }


LIBRARY = "it is set by the vendor's Matmul library, and is timed on that in published.csv"
NO_TILING = "the tiling is not published"
NOT_REBUILT = {
    "mmlib_220_c0_task_duration": LIBRARY,
    "mmlib_220_c1_task_duration": LIBRARY,
    "mmlib_220_c3": LIBRARY,
    "mmlib_351_c0_task_duration": LIBRARY,
    "mmlib_351_c1_task_duration": LIBRARY,
    "pto_gemm_1536": NO_TILING,
    "pto_mxfp8_2048": NO_TILING,
    "pto_conv_6144": "it is timed on its own source, in published.csv",
    "pto_fa_1024": NO_TILING,
    "pto_fa_4096": NO_TILING,
    "pto_fa_16384": NO_TILING,
}

# Published optimisation steps, as (before, after). For the library's rows, only the direction of
# a step means anything.
STEPS = [
    ("add_220_c0", "add_220_c1_task_duration"),
    ("add_220_c1_task_duration", "add_220_c2"),
    ("add_220_c2", "add_220_c4"),
    ("add_220_c4", "add_220_c5_task_duration"),
    ("add_220_c5_vec_busy", "add_220_c6_vec_busy"),
    ("add_351_c0", "add_351_c1_task_duration"),
    ("add_351_c1_task_duration", "add_351_c3"),
    ("add_351_c3", "add_351_c5_task_duration"),
    ("gm2ub_220_s1", "gm2ub_220_s3"),
    ("gm2ub_220_s4", "gm2ub_220_s3"),
    ("gm2ub_220_s7", "gm2ub_220_s8"),
    ("gm2ub_351_s1", "gm2ub_351_s2"),
    ("gm2l1_351_s6", "gm2l1_351_s7"),
    ("mmlib_220_c0_cube_busy", "mmlib_220_c1_cube_busy"),
    ("mmlib_220_c0_mte1_busy", "mmlib_220_c1_mte1_busy"),
    ("mmlib_351_c0_cube_busy", "mmlib_351_c1_cube_busy"),
    ("mmlib_220_c0_task_duration", "mmlib_220_c1_task_duration"),
    ("mmlib_220_c1_task_duration", "mmlib_220_c3"),
    ("mmlib_220_c3", "mm_220_task_duration"),
    ("mmlib_351_c0_task_duration", "mmlib_351_c1_task_duration"),
    ("mmlib_351_c1_task_duration", "mm_351_task_duration"),
    ("bank_220_s2", "bank_220_s1"),
    ("bank_220_s5", "bank_220_s4"),
    ("nd2nz_220_stride144", "nd2nz_220_stride145"),
]
