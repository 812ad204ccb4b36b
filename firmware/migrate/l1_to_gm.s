// Copies a matrix out of L1. 351x has no such path, so the twin multiplies by the identity and
// leaves through Fixpipe.
        .include "common.inc"
        .tile   matrix, l1, f16, 48 x 32
        .tile   one, l1, f16, 32 x 32
        .tile   a0, l0a, f16, 48 x 32
        .tile   b0, l0b, f16, 32 x 32
        .tile   acc, l0c, f32, 48 x 32

        .kernel spill, aic, x:ptr, identity:ptr, out:ptr
        tload   matrix, x0, 32
.ifndef PORTED
        sync    mte2, mte3
        copy_cbuf_to_gm x2, matrix, 1, sizeof(matrix) / 32 // @removed
.else
        tload   one, x1, 32
        sync    mte2, mte1
        textract a0, matrix
        textract b0, one
        sync    mte1, m
        tmatmul acc, a0, b0
        sync    m, fix
        tstore  acc, x2, 48, layout=nz, type=f16
.endif
        ret
