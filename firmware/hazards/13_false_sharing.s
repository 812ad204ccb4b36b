// Each block flushes a word of its own, but a write-back stores the whole line. -D FIXED gives the
// corrected twin.
        .ifdef      FIXED
        .equ        SHIFT, 6
        .else
        .equ        SHIFT, 2
        .endif

        .kernel     check_in, aiv, out:ptr
        core_info   x1, block
        add         x0, x0, x1, lsl SHIFT
        mov         w2, 1
        str         w2, [x0]                            // @store
        dcci        x0
        dsb
        ret
