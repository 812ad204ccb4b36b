// Every block adds to the same bytes, atomically.
        .include    "sync.inc"
        .tile       t, ub, f32, 1x64

        .kernel     tally, aiv, out:ptr
        texpands    t, 1.0
        sync        v, mte3
        tstore      t, x0, 64, atomic=add
        ret
