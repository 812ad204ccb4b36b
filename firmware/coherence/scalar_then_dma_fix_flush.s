// Fix: write the line back, and wait until it has arrived, before the transfer reads it.
        .tile       values, ub, f32, 1x8
        .gm
        .balign     64
scratch:
        .space      64

        .text
        .kernel     scalar_then_dma_fix_flush, aiv, out:ptr
        mov         x1, scratch
        mov         x2, 0
1:      add         x3, x2, 1
        ucvtf       s0, x3
        str         s0, [x1, x2, lsl 2]
        mov         x2, x3
        cmp         x2, 8
        b.lo        1b
        dcci        x1
        dsb
        set_flag    s, mte2, 0
        wait_flag   s, mte2, 0
        tload       values, x1, 8
        set_flag    mte2, mte3, 0
        wait_flag   mte2, mte3, 0
        tstore      values, x0, 8
        ret
