// Three ways for A to reach TSCM other than a plain copy. Each kernel gives C = A B for a 64 x 64 A.

        .include "../tile/macros.inc"

        .equ    SIDE, 64

        .tile   a_tscm, l1, f16, SIDE x SIDE
        .tile   b_l1, l1, f16, SIDE x SIDE
        .tile   a_l0, l0a, f16, SIDE x SIDE
        .tile   b_l0, l0b, f16, SIDE x SIDE
        .tile   acc, l0c, f32, SIDE x SIDE

A       .req    x0
B       .req    x1
C       .req    x2

// Ends the life cycle of a_tscm that the caller began.
        .macro  multiply
        tenque  a_tscm
        tload   b_l1, B, SIDE
        sync    mte2, mte1, 1
        tdeque  a_tscm
        textract a_l0, a_tscm
        tfree   a_tscm
        textract b_l0, b_l1
        sync    mte1, m
        tmatmul acc, a_l0, b_l0
        sync    m, fix
        tstore  acc, C, SIDE
        tqueue.end a_tscm
        .endm

// Non-contiguous: A is x[0:4, 2:18, 8:72] of a 4 x 20 x 100 tensor.
        .kernel strided, aic, x:ptr, b:ptr, c:ptr
        tqueue  a_tscm, mte2, mte1, 0
        talloc  a_tscm
        tload   a_tscm, A, 100, 16, SIDE, row=2, col=8, groups=4, group_stride=20 * 100
        multiply
        ret

// Padded: A is a smaller matrix, with zeros below it and to its right.
        .kernel padded, aic, x:ptr, b:ptr, c:ptr, rows:u64, cols:u64
        tqueue  a_tscm, mte2, mte1, 0
        talloc  a_tscm
        tload   a_tscm, A, x4, x3, x4
        tfillpad a_tscm, 0
        multiply
        ret

// Quantised: the AIVs turn fp32 rows into int8, each row with a scale of its own, and push them to
// the AIC. B is int8 and C int32. The scratch takes SIDE x SIDE bytes.
        .tile   x_ub, ub, f32, (SIDE / 2) x SIDE
        .tile   scale_ub, ub, f32, 1 x (SIDE / 2)
        .tile   q_ub, ub, i8, (SIDE / 2) x SIDE

SCALE   .req    x3
SCRATCH .req    x4
top     .req    x5

        .kernel quantised, mix, x:ptr, b:ptr, c:ptr, scale:ptr, scratch:ptr, aiv=quantise
        treshape a_tscm, SIDE, SIDE, i8
        treshape b_l1, SIDE, SIDE, i8
        treshape a_l0, SIDE, SIDE, i8
        treshape b_l0, SIDE, SIDE, i8
        treshape acc, SIDE, SIDE, i32
        tfifo   0, SCRATCH, i8, SIDE, SIDE, 1
        tqueue  a_tscm, mte2, mte1, 0
        talloc  a_tscm
        tpop    a_tscm, 0
        multiply
        tfifo.end 0
        ret

quantise:
        core_info top, sub_block
        lsl     top, top, #5
        tfifo   0, SCRATCH, i8, SIDE, SIDE, 1
        tload   x_ub, A, SIDE, row=top
        tload   scale_ub, SCALE, SIDE, col=top
        sync    mte2, v
        tquant  q_ub, x_ub, scale_ub
        sync    v, mte3
        tpush   q_ub, 0, row=top
        tfifo.end 0
        ret
