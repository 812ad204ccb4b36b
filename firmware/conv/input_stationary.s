// A tile of the image stays in L1 while all the weights pass. See conv3x3.inc.

        .equ    KEEP_INPUT, 1
        .include "conv3x3.inc"
