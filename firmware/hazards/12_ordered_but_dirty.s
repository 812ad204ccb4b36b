// The store comes before the load, but it is still in the DataCache of block 0. -D FIXED gives the
// corrected twin.
        .kernel     hand_over, aiv, g:ptr, out:ptr
        core_info   x2, block
        cbnz        x2, 1f
        mov         w3, 42
        str         w3, [x0]                            // @store
        .ifdef      FIXED
        dcci        x0
        dsb
        .endif
        pipe_barrier all
1:      cross_set   mte3, 0, 0
        cross_wait  0
        cbz         x2, 2f
        ldr         w3, [x0]                            // @load
        str         w3, [x1]
2:      ret
