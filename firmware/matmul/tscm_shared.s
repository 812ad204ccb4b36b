// C1 = A B1 and C2 = A B2, as in a gated MLP. A streams through one double-buffered TSCM queue, and
// both matmuls read each buffer before it is freed. Any M; N and K up to 128.

        .include "../tile/macros.inc"

        .equ    TM, 128

        .tile   a_tscm, l1, f16, TM x 128, buffers=2
        .tile   b_l1, l1, f16, 128x128, buffers=2
        .tile   a_l0, l0a, f16, TM x 128, buffers=2     // buffer i belongs to matmul i
        .tile   b_l0, l0b, f16, 128x128, buffers=2
        .tile   acc, l0c, f32, TM x 128, buffers=2

A       .req    x0
B_ONE   .req    x1
B_TWO   .req    x2
C_ONE   .req    x3
C_TWO   .req    x4
M       .req    x5
N       .req    x6
K       .req    x7
top     .req    x8
last    .req    x9
rows    .req    x10
turn    .req    x11

        .macro  matmul which, out
        wait_flag m, mte1, \which
        textract a_l0[\which], a_tscm[turn]
        sync    mte1, m, \which
        wait_flag fix, m, \which
        tmatmul acc[\which], a_l0[\which], b_l0[\which]
        set_flag m, mte1, \which
        sync    m, fix, \which
        tstore  acc[\which], \out, N, row=top
        set_flag fix, m, \which
        .endm

        .kernel tscm_shared, aic, a:ptr, b1:ptr, b2:ptr, c1:ptr, c2:ptr, M:u64, N:u64, K:u64
        tload   b_l1[0], B_ONE, N, K, N
        tload   b_l1[1], B_TWO, N, K, N
        sync    mte2, mte1, 2
        textract b_l0[0], b_l1[0]
        textract b_l0[1], b_l1[1]
        tqueue  a_tscm, mte2, mte1, 0
        set_flag m, mte1, 0
        set_flag m, mte1, 1
        set_flag fix, m, 0
        set_flag fix, m, 1
        my_share top, last, M
        mov     turn, #0

next:   cmp     top, last
        b.hs    done
        extent  rows, top, last, TM
        talloc  a_tscm[turn]
        tload   a_tscm[turn], A, K, rows, K, row=top
        tenque  a_tscm[turn]
        tdeque  a_tscm[turn]
        matmul  0, C_ONE
        matmul  1, C_TWO
        tfree   a_tscm[turn]
        add     turn, turn, #1
        add     top, top, rows
        b       next

done:   tqueue.end a_tscm
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        wait_flag fix, m, 0
        wait_flag fix, m, 1
        ret
