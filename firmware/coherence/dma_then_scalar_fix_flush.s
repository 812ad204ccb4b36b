// Fix: wait for the transfer, drop any old copy of the line, and only then store and flush.
        .equ        BULK, 16384
        .tile       zeros, ub, f32, 1 x BULK
        .gm
        .balign     64
elsewhere:
        .space      4 * BULK

        .text
        .kernel     dma_then_scalar_fix_flush, aiv, out:ptr
        texpands    zeros, 0.0
        set_flag    v, mte3, 0
        wait_flag   v, mte3, 0
        mov         x1, elsewhere
        tstore      zeros, x1, BULK                     // a long copy
        tstore      zeros, x0, 16, cols=16
        set_flag    mte3, s, 0
        wait_flag   mte3, s, 0
        dcci        x0
        mov         w2, 42
        ucvtf       s0, w2
        str         s0, [x0]
        dcci        x0
        dsb
        ret
