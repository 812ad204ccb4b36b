// Lanes beyond the 40 that were loaded are computed, but never stored or reduced.
        .include    "sync.inc"
        .tile       t, ub, f32, 1x64, valid=1x40
        .tile       total, ub, f32, 1x1

        .kernel     double, aiv, x:ptr, out:ptr, sum:ptr
        tload       t, x0, 40
        sync        mte2, v
        vadd.f32    t, t, t
        pipe_barrier v
        trowsum     total, t
        sync        v, mte3
        tstore      t, x1, 40
        tstore      total, x2, 1
        ret
