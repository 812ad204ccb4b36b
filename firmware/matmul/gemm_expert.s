// gemm_swizzled.s with unit flags in place of the event flags between the Cube and Fixpipe. On
// silicon they hand a tile over 512 bytes at a time; Kiln's timing hands it over whole.

        .equ    UNIT_FLAG, 1
        .include "gemm_swizzled.s"
