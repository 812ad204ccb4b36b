// On 220x, two vector instructions overlap unless a barrier parts them. 351x orders them itself.
// -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       x, ub, f16, 1x64
        .tile       t, ub, f32, 1x64
        .tile       acc, ub, f32, 1x64

        .kernel     weigh, aiv, input:ptr, out:ptr
        tload       x, x0, 64
        tload       acc, x1, 64
        sync        mte2, v
        tcvt        t, x                                // @cast
        .ifdef      FIXED
        pipe_barrier v
        .endif
        vaxpy.f32.f32 acc, t, 2.0                       // @add
        sync        v, mte3
        tstore      acc, x1, 64
        ret
