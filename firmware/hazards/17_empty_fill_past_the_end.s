// The padding after a tile at the top of UB is empty, but the address of its fill is still
// checked. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       last, ub, f32, 1x64, at=192 * 1024 - 256

        .kernel     pad, aiv, out:ptr, padding:u64
        texpands    last, 5.0
        .ifdef      FIXED
        cbz         x1, 1f
        .endif
        mov         x2, 1
        lsl         x2, x2, x1
        sub         x2, x2, 1
        sreg_set    mask_high, 0
        sreg_set    mask_low, x2
        vector_dup.f32 last + sizeof(last), 0.0         // @fill
        sreg_set    mask_high, -1
        sreg_set    mask_low, -1
1:      sync        v, mte3
        tstore      last, x0, 64
        ret
