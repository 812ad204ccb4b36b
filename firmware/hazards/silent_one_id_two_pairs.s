// Event id 0 is live for two pairs of pipes at once. They are different flags.
        .include    "sync.inc"
        .tile       x, ub, f32, 1x64
        .tile       y, ub, f32, 1x64

        .kernel     two_ways, aiv, input:ptr, copied:ptr, doubled:ptr
        tload       x, x0, 64
        set_flag    mte2, v, 0
        set_flag    mte2, mte3, 0
        wait_flag   mte2, v, 0
        wait_flag   mte2, mte3, 0
        tadd        y, x, x
        tstore      x, x1, 64
        sync        v, mte3
        tstore      y, x2, 64
        ret
