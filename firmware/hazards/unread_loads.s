// Loads into one buffer with no barrier, as a test of bandwidth makes. Harmless until it is read.
        .include "sync.inc"
        .tile   t, ub, f32, 1x64

        .kernel unread_loads, aiv, x:ptr, y:ptr, reads:u64
        mov     x3, 4
1:      tload   t, x0, 64               // @load
        add     x0, x0, 256
        subs    x3, x3, 1
        b.ne    1b
        cbz     x2, 2f
        sync    mte2, mte3
        tstore  t, x1, 64
2:      ret
