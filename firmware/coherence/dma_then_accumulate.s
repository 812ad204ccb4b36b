// Bug: the scalar unit waits for the transfer that zeroes `out`, but has the line from before. So
// `out[0] += 42` starts from stale data, and its write-back brings the other old values back too.
// -D FIXED drops the line first.
        .tile       zeros, ub, f32, 1x16

        .kernel     dma_then_accumulate, aiv, out:ptr
        ldr         s1, [x0]                            // a look at the old total
        texpands    zeros, 0.0
        set_flag    v, mte3, 0
        wait_flag   v, mte3, 0
        tstore      zeros, x0, 16                       // @zero
        set_flag    mte3, s, 0
        wait_flag   mte3, s, 0
        .ifdef      FIXED
        dcci        x0
        .endif
        mov         w2, 42
        ucvtf       s0, w2
        ldr         s1, [x0]                            // @load
        fadd        s0, s0, s1
        str         s0, [x0]                            // @store
        dcci        x0
        ret
