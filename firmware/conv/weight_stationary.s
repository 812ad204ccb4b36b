// The weights of 16 output channels stay in L1 while the whole image passes. See conv3x3.inc.

        .equ    KEEP_WEIGHTS, 1
        .include "conv3x3.inc"
