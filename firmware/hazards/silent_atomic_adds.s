// Every block adds to the same bytes, atomically. With MIXED each takes the maximum as well, and
// then the order matters.
        .include    "sync.inc"
        .tile       t, ub, f32, 1x64

        .kernel     tally, aiv, out:ptr
        texpands    t, 1.0
        sync        v, mte3
        tstore      t, x0, 64, atomic=add           // @add
        .ifdef      MIXED
        pipe_barrier mte3
        tstore      t, x0, 64, atomic=max           // @max
        .endif
        ret
