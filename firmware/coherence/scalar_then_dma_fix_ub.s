// Fix: stay in UB, which has no cache in front of it.
        .tile       values, ub, f32, 1x8

        .kernel     scalar_then_dma_fix_ub, aiv, out:ptr
        mov         x1, values
        mov         x2, 0
1:      add         x3, x2, 1
        ucvtf       s0, x3
        str         s0, [x1, x2, lsl 2]
        mov         x2, x3
        cmp         x2, 8
        b.lo        1b
        set_flag    s, mte3, 0
        wait_flag   s, mte3, 0
        tstore      values, x0, 8
        ret
