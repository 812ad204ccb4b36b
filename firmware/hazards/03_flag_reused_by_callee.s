// The caller sets a flag and waits only after a call, but the routine uses the same flag and reads
// what the caller is still writing. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       a, ub, f32, 1x64
        .tile       b, ub, f32, 1x64

        .kernel     round_trip, aiv, g:ptr, out:ptr
        mov         x19, x30
        texpands    a, 5.0
        sync        v, mte3
        tstore      a, x0, 64                           // @write
        set_flag    mte3, mte2, 0                       // @first
        .ifdef      FIXED
        wait_flag   mte3, mte2, 0
        bl          copy_out
        .else
        bl          copy_out
        wait_flag   mte3, mte2, 0
        .endif
        ret         x19

copy_out:
        tload       b, x0, 64                           // @read
        sync        mte2, mte3
        tstore      b, x1, 64
        set_flag    mte3, mte2, 0                       // @second
        wait_flag   mte3, mte2, 0
        ret
