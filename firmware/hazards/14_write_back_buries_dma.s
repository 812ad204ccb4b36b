// A load brings the line in, a transfer fills it in GM, and a later store writes the old copy
// back. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       t, ub, f32, 1x16

        .kernel     patch, aiv, out:ptr
        ldr         s1, [x0, 60]                        // @read
        texpands    t, 5.0
        sync        v, mte3
        tstore      t, x0, 16                           // @fill
        sync        mte3, s
        .ifdef      FIXED
        dcci        x0
        .endif
        str         q1, [x0]                            // @store
        dcci        x0
        ret
