// gemm_swizzled.s with unit flags in place of the event flags between the Cube and Fixpipe, so that
// neither waits for the whole of the other's work on a tile.

        .equ    UNIT_FLAG, 1
        .include "gemm_swizzled.s"
