// Fix: build the whole line in UB, and write it with one transfer.
        .tile       line, ub, f32, 1x16

        .kernel     dma_then_scalar_fix_ub, aiv, out:ptr
        texpands    line, 0.0
        set_flag    v, s, 0
        wait_flag   v, s, 0
        mov         x1, line
        mov         w2, 42
        ucvtf       s0, w2
        str         s0, [x1]
        set_flag    s, mte3, 0
        wait_flag   s, mte3, 0
        tstore      line, x0, 16
        ret
