// Twice, the synchronisation that is there names a pipe other than the one that writes. -D FIXED
// gives the corrected twin.
        .include    "sync.inc"
        .tile       t, ub, i32, 1x8
        .tile       u, ub, f32, 1x8

        .kernel     count_up, aiv, out:ptr
        mov         x1, t
        mov         x2, 0
1:      str         w2, [x1, x2, lsl 2]                 // @write
        add         x2, x2, 1
        cmp         x2, 8
        b.lo        1b
        .ifdef      FIXED
        sync        s, v
        .else
        pipe_barrier v
        .endif
        tcvt        u, t                                // @cast
        .ifdef      FIXED
        sync        v, mte3
        .else
        sync        s, mte3
        .endif
        tstore      u, x0, 8                            // @store
        ret
