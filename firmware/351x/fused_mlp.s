// y = leaky_relu(x w1) w2, all 128 x 128. The first product goes from L0C straight to the UBs of
// both AIVs, half of the rows to each, and comes back through L1; mode 4 tells each core when.
// THROUGH_GM is the 220x way: both legs pass through GM.
        .equ    N, 128
        .equ    HALF, N / 2
        .tile   input, l1, f16, N x N
        .tile   weights, l1, f16, N x N, buffers=2
        .tile   hidden, l1, f16, N x N
        .tile   a0, l0a, f16, N x N
        .tile   b0, l0b, f16, N x N, buffers=2
        .tile   acc, l0c, f32, N x N, buffers=2
        .tile   wide, ub, f32, HALF x N
        .tile   narrow, ub, f16, HALF x N

.macro  sync from, to
        set_flag \from, \to, 0
        wait_flag \from, \to, 0
.endm

        .kernel mlp, mix, x:ptr, first:ptr, second:ptr, y:ptr, wide:ptr, narrow:ptr, aiv=activate
        tload   input, x0, N
        tload   weights[0], x1, N
        sync    mte2, mte1
        tload   weights[1], x2, N
        textract a0, input
        textract b0[0], weights[0]
        sync    mte1, m
        tmatmul acc[0], a0, b0[0]
        sync    m, fix
.ifdef THROUGH_GM
        tstore  acc[0], x4, N
        cross_set fix, 2, 0
        cross_wait 1, mte2, 2
        tload   hidden, x5, N
        sync    mte2, mte1
        textract b0[1], weights[1]
.else
        // It stays NZ all the way: the activation does not care where an element lies.
        copy_matrix_cc_to_ub.f32 wide, acc[0], N, N, N, HALF * 16, nz, target=split_rows
        cross_set fix, 4, 0
        cross_set fix, 4, 16
        sync    mte2, mte1
        textract b0[1], weights[1]
        cross_wait 1, mte1, 4
        cross_wait 17, mte1, 4
.endif
        sync    m, mte1
        textract a0, hidden
        sync    mte1, m
        tmatmul acc[1], a0, b0[1]
        sync    m, fix
        tstore  acc[1], x3, N
        ret

activate:
        core_info x6, sub_block
        mov     x7, HALF
        mul     x6, x6, x7                      // this AIV's first row
.ifdef THROUGH_GM
        cross_wait 0, mte2, 2
        tload   wide, x4, N, row=x6
        sync    mte2, v
.else
        cross_wait 0, v, 4
.endif
        tlrelu  wide, wide, 0.125
        pipe_barrier v
        tcvt    narrow, wide
        sync    v, mte3
.ifdef THROUGH_GM
        tstore  narrow, x5, N, row=x6
        cross_set mte3, 2, 1
.else
        mov     x7, hidden
        add     x7, x7, x6, lsl 5
        copy_ubuf_to_cbuf x7, narrow, N / 16, HALF, dst_gap=HALF
        cross_set mte3, 4, 1
.endif
        ret
