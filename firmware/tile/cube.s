// The Cube's instructions, and the ways out of L0C. A is 20 x 40 and B is 40 x 32.

        .include "macros.inc"

        .equ    M, 20
        .equ    K, 40
        .equ    N, 32

        .tile   a_l1, l1, f32, 32x64
        .tile   b_l1, l1, f32, 64x32
        .tile   row_l1, l1, f32, 1x64, layout=nd
        .tile   table_l1, l1, u64, 1 x N, layout=nd
        .tile   a_l0, l0a, f32, 32x64
        .tile   row_l0, l0a, f16, 1x64, layout=nd
        .tile   b_l0, l0b, f32, 64x32
        .tile   bias, bt, f32, 1 x N
        .tile   scales, fb, u64, 1 x N
        .tile   acc, l0c, f32, 32x32

// Leaves the product of the matrices at x0 and x1 in acc, ready for Fixpipe.
        .macro  product type, sum_type
        treshape a_l1, M, K, \type
        treshape b_l1, K, N, \type
        treshape a_l0, M, K, \type
        treshape b_l0, K, N, \type
        treshape acc, M, N, \sum_type
        tload   a_l1, x0, K
        tload   b_l1, x1, N
        sync    mte2, mte1
        tmov    a_l0, a_l1
        tmov    b_l0, b_l1
        sync    mte1, m
        tmatmul acc, a_l0, b_l0
        sync    m, fix
        .endm

        .kernel fp32, aic, a:ptr, b:ptr, c:ptr, half:ptr, fractal:ptr, part:ptr, bytes:ptr
        product f32, f32
        tstore  acc, x2, N, atomic=add
        tstore  acc, x3, N, type=f16, relu=1
        tstore  acc, x4, M, type=bf16, layout=nz
        tstore  acc, x5, 9, 7, 9
        tstore  acc, x6, N, type=i8, scale=0.25, offset=-3
        ret

        .kernel bfloat, aic, a:ptr, b:ptr, c:ptr
        product bf16, f32
        tstore  acc, x2, N
        ret

        .kernel int8, aic, a:ptr, b:ptr, c:ptr, scales:ptr, scaled:ptr
        tload   table_l1, x3, N
        sync    mte2, fix
        tmov    scales, table_l1
        pipe_barrier fix
        product i8, i32
        tstore  acc, x2, N
        tstore  acc, x4, N, type=f16, scales=scales
        ret

// relu(A B) goes back to L1 as fp16, and is multiplied by the first N rows of B.
        .kernel chain, aic, a:ptr, b:ptr, c:ptr
        product f16, f32
        sync    mte1, fix
        tmov    a_l1, acc, relu=1
        sync    fix, mte1
        tmov    a_l0, a_l1
        textract b_l0, b_l1, rows=N
        sync    mte1, m
        tmatmul acc, a_l0, b_l0
        sync    m, fix
        tstore  acc, x2, N
        ret

// Row 0 is a B and row 1 is 2 a B + bias, for the first row a of A.
        .kernel gemv, aic, a:ptr, b:ptr, c:ptr, bias:ptr
        treshape row_l1, 1, K, f16
        treshape table_l1, 1, N, f16
        treshape b_l1, K, N, f16
        treshape b_l0, K, N, f16
        tload   row_l1, x0, K
        tload   b_l1, x1, N
        tload   table_l1, x3, N
        sync    mte2, mte1
        tmov    row_l0, row_l1
        tmov    b_l0, b_l1
        tmov    bias, table_l1
        sync    mte1, m
        tgemv   acc, row_l0, b_l0
        sync    m, fix
        tstore  acc, x2, N
        sync    fix, m
        tgemv.bias acc, row_l0, b_l0, bias
        tgemv.acc acc, row_l0, b_l0
        sync    m, fix
        tstore  acc, x2, N, row=1
        ret

// A 2 x 3 filter with stride 2, dilation 2 and a border of ones, on 7 x 6 pixels of 16 channels.
// Multiplying by the identity brings the matrix out.
        .tile   map, l1, f16, 42x16
        .tile   eye_l1, l1, f16, 96x96
        .tile   patches, l0a, f16, 16x96
        .tile   eye_l0, l0b, f16, 96x96
        .tile   wide, l0c, f32, 16x96

        .kernel img2col, aic, x:ptr, identity:ptr, out:ptr
        tload   map, x0, 16
        tload   eye_l1, x1, 96
        sync    mte2, mte1
        timg2col patches, map, 7, 6, 2, 3, stride=2, dilation=2, top=1, bottom=0, left=2, right=1, pad=1
        tmov    eye_l0, eye_l1
        sync    mte1, m
        tmatmul wide, patches, eye_l0
        sync    m, fix
        tstore  wide, x2, 96
        ret
