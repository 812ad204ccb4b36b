// Fix: use scalar stores only, for the zeros too.
        .kernel     dma_then_scalar_fix_scalar, aiv, out:ptr
        .irp        offset, 0, 16, 32, 48
        stp         xzr, xzr, [x0, \offset]
        .endr
        mov         w2, 42
        ucvtf       s0, w2
        str         s0, [x0]
        dcci        x0
        ret
