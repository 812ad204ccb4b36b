// Bug: the transfer that zeroes `out` is queued behind a long copy, and is still in flight while
// scalar code stores 42 and flushes it. The 42 reaches GM and is then buried, so `out` is all
// zeros.
        .equ        BULK, 16384
        .tile       zeros, ub, f32, 1 x BULK
        .gm
        .balign     64
elsewhere:
        .space      4 * BULK

        .text
        .kernel     dma_then_scalar, aiv, out:ptr
        texpands    zeros, 0.0
        set_flag    v, mte3, 0
        wait_flag   v, mte3, 0
        mov         x1, elsewhere
        tstore      zeros, x1, BULK                     // a long copy
        tstore      zeros, x0, 16, cols=16              // @zero
        mov         w2, 42
        ucvtf       s0, w2
        str         s0, [x0]                            // @store
        dcci        x0
        dsb
        ret
