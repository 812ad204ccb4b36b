// The gradient of a label-smoothed cross entropy, for 4 tokens and a vocabulary of 8:
// (softmax(logits) - (1 - e) * onehot - e / 8) / 4. The small term e * onehot goes through fp32
// scratch space in GM, so losing it looks like a rounding problem. -D NO_FLUSH makes the scalar-
// then-DMA bug, and -D NO_WAIT the DMA-then-scalar one.
        .equ        TOKENS, 4
        .equ        VOCABULARY, 8
        .equ        BULK, 16384
        .tile       half, ub, f16, TOKENS x 16, valid=TOKENS x VOCABULARY
        .tile       p, ub, f32, TOKENS x VOCABULARY
        .tile       smoothing, ub, f32, TOKENS x VOCABULARY
        .tile       row, ub, f32, TOKENS x 1
        .tile       zeros, ub, f32, 1 x BULK
        logits      .req x0
        labels      .req x1
        grad        .req x2
        scratch     .req x3
        token       .req x4
        element     .req x5
        .gm
        .balign     64
elsewhere:
        .space      4 * BULK

        .text
// Runs `action` with `element` at each token's label.
        .macro      each_label action
        mov         token, 0
1:      ldr         element.w, [labels, token, lsl 2]
        add         element, element, token, lsl 3
        \action
        add         token, token, 1
        cmp         token, TOKENS
        b.lo        1b
        .endm
        .macro      put_smoothing
        str         s0, [scratch, element, lsl 2]
        .endm
        .macro      subtract_one
        ldr         s1, [x6, element, lsl 2]
        fsub        s1, s1, s0
        str         s1, [x6, element, lsl 2]
        .endm

        .kernel     gradient, aiv, logits:ptr, labels:ptr, grad:ptr, scratch:ptr
        texpands    zeros, 0.0
        set_flag    v, mte3, 0
        wait_flag   v, mte3, 0
        mov         x6, elsewhere
        tstore      zeros, x6, BULK                     // other gradients are cleared first
        tstore      zeros, scratch, 32, cols=32         // @zero
        .ifndef     NO_WAIT
        set_flag    mte3, s, 0
        wait_flag   mte3, s, 0
        .endif
        ldr         s0, epsilon
        each_label  put_smoothing                       // @store
        .ifndef     NO_FLUSH
        dcci.all
        dsb
        .endif
        set_flag    mte3, mte2, 0
        wait_flag   mte3, mte2, 0
        tload       smoothing, scratch, VOCABULARY      // @copy
        tload       half, logits, VOCABULARY
        set_flag    mte2, v, 0
        wait_flag   mte2, v, 0

        tcvt        p, half
        pipe_barrier v
        trowmax     row, p
        pipe_barrier v
        trowexpandexpdif p, p, row
        pipe_barrier v
        trowsum     row, p
        pipe_barrier v
        trowexpanddiv p, p, row
        set_flag    v, s, 0
        wait_flag   v, s, 0
        mov         x6, p
        fmov        s0, 1.0
        each_label  subtract_one
        set_flag    s, v, 0
        wait_flag   s, v, 0
        tadd        p, p, smoothing
        pipe_barrier v
        tsubs       p, p, 0.0025                        // e / 8
        pipe_barrier v
        tmuls       p, p, 0.25
        pipe_barrier v
        tcvt        half, p
        set_flag    v, mte3, 0
        wait_flag   v, mte3, 0
        tstore      half, grad, VOCABULARY
        ret

epsilon:
        .float      0.02
