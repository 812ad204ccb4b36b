// Fix: use scalar accesses only. A core always sees its own DataCache.
        .gm
        .balign     64
scratch:
        .space      64

        .text
        .kernel     scalar_then_dma_fix_scalar, aiv, out:ptr
        mov         x1, scratch
        mov         x2, 0
1:      add         x3, x2, 1
        ucvtf       s0, x3
        str         s0, [x1, x2, lsl 2]
        mov         x2, x3
        cmp         x2, 8
        b.lo        1b
        ldp         q0, q1, [x1]
        stp         q0, q1, [x0]
        dcci        x0
        ret
