// C = A B with B stored as N x K. Each block takes one SHARE_M x SHARE_N rectangle of C. Sizes are
// whole tiles.
        .include "parameters.inc"
        parameter TM, 128
        parameter TN, 256
        parameter TK, 64
        parameter A_STEPS, 1                    // slices of K in each copy to L1
        parameter B_STEPS, 1
        parameter SCALE_STEPS, 4
        parameter BUFFERS, 2                    // in L1
        parameter MX_BITS, 0                    // 8 or 4 for MX operands, 0 for fp16
        parameter WIDE_OUT, 0                   // fp32 results, or else 16-bit ones
        parameter SHARE_M, 2048
        parameter SHARE_N, 1536

        .macro  operands type
        .tile   a_l1, l1, \type, TM x (TK * A_STEPS), buffers=BUFFERS
        .tile   b_l1, l1, \type, (TK * B_STEPS) x TN, layout=zn, buffers=BUFFERS
        .tile   a_l0, l0a, \type, TM x TK, buffers=2
        .tile   b_l0, l0b, \type, TK x TN, buffers=2
        .endm
        .if     MX_BITS == 0
        operands f16
        .else
        .if     MX_BITS == 8
        operands e5m2
        .else
        operands e1m2
        .endif
        .tile   a_scales, l1, e8m0, TM x (TK * SCALE_STEPS / 32), layout=nd, buffers=BUFFERS
        .tile   b_scales, l1, e8m0, TN x (TK * SCALE_STEPS / 32), layout=nd, buffers=BUFFERS
        .endif
        .tile   acc, l0c, f32, TM x TN

M       .req    x3
N       .req    x4
K       .req    x5
scales  .req    x6                              // for rows of A and of B alike
top     .req    x7
left    .req    x8
bottom  .req    x9
first   .req    x10                             // the share's first column
right   .req    x11
k       .req    x12
step    .req    x13                             // counts slices
slot    .req    x14
within  .req    x15

// Finds the L1 buffer, the event id and the offset of this step, for copies of `steps` slices.
        .macro  locate steps, first_id
        mov     x16, #\steps
        udiv    slot, step, x16
        msub    within, slot, x16, step
        and     slot, slot, #1
        .if     BUFFERS == 1
        mov     slot, #0
        .endif
        add     x17, slot, #\first_id
        .endm

        .macro  refill steps, first_id, load:vararg
        locate  \steps, \first_id
        cbnz    within, 1f
        wait_flag mte1, mte2, x17
        \load
        set_flag mte2, mte1, x17
1:
        .endm

        .macro  consume steps, first_id, unit, extract:vararg
        locate  \steps, \first_id
        cbnz    within, 1f
        wait_flag mte2, mte1, x17
1:      mov     x16, #\unit
        mul     x20, within, x16
        \extract
        cmp     within, #\steps - 1
        b.ne    2f
        set_flag mte1, mte2, x17
2:
        .endm

        .macro  load_scales
        lsr     x20, K, #5
        lsr     x21, k, #5
        tload   a_scales[slot], scales, x20, row=top, col=x21
        tload   b_scales[slot], scales, x20, row=left, col=x21
        .endm

        .macro  extract_scales
        textract.scale a_l0[step], a_scales[slot], col=x20
        textract.scale b_l0[step], b_scales[slot], col=x20
        .endm

        .macro  every_flag action
        .irp    id, 0, 1, 2, 3, 4, 5
        \action mte1, mte2, \id
        .endr
        \action m, mte1, 0
        \action m, mte1, 1
        .endm

        .kernel matmul, aic, a:ptr, b:ptr, c:ptr, M:u64, N:u64, K:u64, scales:ptr
        mov     x16, #SHARE_M
        udiv    x17, M, x16
        core_info x19, block
        udiv    first, x19, x17
        msub    top, first, x17, x19
        mul     top, top, x16
        add     bottom, top, x16
        mov     x16, #SHARE_N
        mul     first, first, x16
        extent  right, first, N, SHARE_N
        add     right, right, first
        mov     step, #0
        every_flag set_flag

next_row:
        mov     left, first
next_tile:
        mov     k, #0
next_slice:
        refill  A_STEPS, 0, tload a_l1[slot], x0, K, row=top, col=k
        refill  B_STEPS, 2, tload b_l1[slot], x1, K, row=k, col=left, layout=dn
        .if     MX_BITS
        refill  SCALE_STEPS, 4, load_scales
        .endif
        and     x19, step, #1
        wait_flag m, mte1, x19
        consume A_STEPS, 0, TK, textract a_l0[step], a_l1[slot], col=x20
        consume B_STEPS, 2, TK, textract b_l0[step], b_l1[slot], row=x20
        .if     MX_BITS
        consume SCALE_STEPS, 4, TK / 32, extract_scales
        .endif
        set_flag mte1, m, x19
        wait_flag mte1, m, x19
        cmp     k, #0
        cset    x20, eq
        add     k, k, #TK
        cmp     k, K
        mov     x21, #2
        cinc    x21, x21, hs
        .if     MX_BITS
        tmatmul.mx acc, a_l0[step], b_l0[step], init=x20, unit_flag=x21
        .else
        tmatmul.acc acc, a_l0[step], b_l0[step], init=x20, unit_flag=x21
        .endif
        set_flag m, mte1, x19
        add     step, step, #1
        cmp     k, K
        b.lo    next_slice

        .if     WIDE_OUT
        tstore  acc, x2, N, row=top, col=left, unit_flag=3
        .else
        tstore  acc, x2, N, row=top, col=left, type=f16, unit_flag=3
        .endif
        add     left, left, #TN
        cmp     left, right
        b.lo    next_tile
        add     top, top, #TM
        cmp     top, bottom
        b.lo    next_row
        every_flag wait_flag
        ret
