// Block 0 raises a signal in GM while its data is still on the way. The polling itself is sound.
// -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       t, ub, f32, 1x64

        .kernel     hand_over, aiv, g:ptr, signal:ptr, out:ptr
        core_info   x3, block
        cbnz        x3, consumer
        texpands    t, 5.0
        sync        v, mte3
        tstore      t, x0, 64                           // @write
        .ifdef      FIXED
        sync        mte3, s
        dsb
        .endif
        mov         w3, 1
        str         w3, [x1]
        dcci        x1
        ret

consumer:
        dcci        x1
        ldr         w3, [x1]
        cbz         w3, consumer
        tload       t, x0, 64                           // @read
        sync        mte2, mte3
        tstore      t, x2, 64
        ret
