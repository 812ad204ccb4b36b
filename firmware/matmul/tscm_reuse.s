// C = A B + bias through one TSCM buffer, which holds A, then B, then the bias. Sizes up to 128.

        .include "../tile/macros.inc"

        .tile   shared, l1, f16, 128x128
        .tile   a_l0, l0a, f16, 128x128
        .tile   b_l0, l0b, f16, 128x128
        .tile   bias_bt, bt, f32, 1x128
        .tile   acc, l0c, f32, 128x128

A       .req    x0
B       .req    x1
BIAS    .req    x2
C       .req    x3
M       .req    x4
N       .req    x5
K       .req    x6

// One life cycle of the buffer, which takes a matrix from GM to `dst`.
        .macro  pass dst, address, rows, cols, type, layout
        talloc  shared
        treshape shared, \rows, \cols, \type, \layout
        tload   shared, \address, \cols
        tenque  shared
        tdeque  shared
        tmov    \dst, shared
        tfree   shared
        .endm

        .kernel tscm_reuse, aic, a:ptr, b:ptr, bias:ptr, c:ptr, M:u64, N:u64, K:u64
        tqueue  shared, mte2, mte1, 0
        pass    a_l0, A, M, K, f16, nz
        pass    b_l0, B, K, N, f16, nz
        pass    bias_bt, BIAS, 1, N, f32, nd
        tqueue.end shared
        sync    mte1, m
        tmatmul.bias acc, a_l0, b_l0, bias_bt
        sync    m, fix
        tstore  acc, C, N
        ret
