// The first two stages of attention as kernels of their own, for a task graph. The third, P V, is
// ../matmul/gemm.s. Each task takes up to 128 queries of one head of 128.

        .include "../tile/macros.inc"

        .equ    HEAD, 128
        .equ    T, 128
        .equ    BATCH, 8
        .equ    MAX_KEYS, 2048

        .tile   q_l1, l1, f16, T x HEAD
        .tile   k_l1, l1, f16, T x HEAD
        .tile   q_l0, l0a, f16, T x HEAD
        .tile   k_l0, l0b, f16, HEAD x T
        .tile   acc, l0c, f32, T x T

next    .req    x8
count   .req    x9
last    .req    x10

// s = q k', fp32
        .kernel scores, aic, q:ptr, k:ptr, s:ptr, queries:u64, keys:u64
        tload   q_l1, x0, HEAD, x3, HEAD
        sync    mte2, mte1
        textract q_l0, q_l1
        my_share next, last, x4
1:      cmp     next, last
        b.hs    2f
        extent  count, next, last, T
        tload   k_l1, x1, HEAD, count, HEAD, row=next
        sync    mte2, mte1, 1
        textract.t k_l0, k_l1
        sync    mte1, mte2
        sync    mte1, m
        tmatmul acc, q_l0, k_l0
        sync    m, mte1
        sync    m, fix
        tstore  acc, x2, x4, col=next
        sync    fix, m
        add     next, next, count
        b       1b
2:      ret

        .tile   wide, ub, f32, BATCH x MAX_KEYS
        .tile   narrow, ub, f16, BATCH x MAX_KEYS
        .tile   per_row, ub, f32, BATCH x 1

// p = softmax(s / sqrt(128)), fp16, for up to MAX_KEYS keys
        .kernel softmax, aiv, s:ptr, p:ptr, queries:u64, keys:u64
        my_share next, last, x2
1:      cmp     next, last
        b.hs    2f
        extent  count, next, last, BATCH
        tload   wide, x0, x3, count, x3, row=next
        sync    mte2, v
        tmuls   wide, wide, 0.08838834764
        pipe_barrier v
        trowmax per_row, wide
        pipe_barrier v
        trowexpandexpdif wide, wide, per_row
        pipe_barrier v
        trowsum per_row, wide
        pipe_barrier v
        trowexpanddiv wide, wide, per_row
        pipe_barrier v
        tcvt    narrow, wide
        sync    v, mte2
        sync    v, mte3
        tstore  narrow, x1, x3, row=next
        sync    mte3, v
        add     next, next, count
        b       1b
2:      ret
