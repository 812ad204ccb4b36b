// gemm.s, visiting the tiles of C in bands of a few columns, every other band upwards. The tiles in
// flight then share few rows of A and columns of B, and those stay in L2.

        .ifndef BAND
        .equ    BAND, 4
        .endif
        .include "gemm.s"
