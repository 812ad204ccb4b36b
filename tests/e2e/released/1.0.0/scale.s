// y = x * factor, for 64 floats.
        .tile   values, ub, f32, 1x64
        .kernel scale, aiv, x:ptr, y:ptr, factor:f32
        tload   values, x0, 64
        pipe_barrier all
        tmuls   values, values, s0
.ifndef RACY
        pipe_barrier all
.endif
        tstore  values, x1, 64
        ret
