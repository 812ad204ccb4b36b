// Every flag pairs up, but none gives an L1 slot back: load k + 2 can overwrite what step k is
// still reading. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       a_l1, l1, f16, 16x16, buffers=2
        .tile       b_l1, l1, f16, 64x16
        .tile       a_l0, l0a, f16, 16x16
        .tile       b_l0, l0b, f16, 16x16
        .tile       acc, l0c, f32, 16x16
        step        .req x3
        k           .req x4
        slot        .req x5

        .kernel     product, aic, a:ptr, b:ptr, out:ptr
        tload       b_l1, x1, 16
        .ifdef      FIXED
        set_flag    mte1, mte2, 0
        set_flag    mte1, mte2, 1
        .endif
        mov         step, 0
1:      lsl         k, step, 4
        and         slot, step, 1
        .ifdef      FIXED
        wait_flag   mte1, mte2, slot
        .endif
        tload       a_l1[slot], x0, 64, col=k           // @load
        sync        mte2, mte1
        textract    a_l0, a_l1[slot]                    // @read
        .ifdef      FIXED
        set_flag    mte1, mte2, slot
        .endif
        textract    b_l0, b_l1, row=k
        sync        mte1, m
        cmp         step, 0
        cset        x6, eq
        tmatmul.acc acc, a_l0, b_l0, x6
        sync        m, mte1
        add         step, step, 1
        cmp         step, 4
        b.lo        1b
        .ifdef      FIXED
        wait_flag   mte1, mte2, 0
        wait_flag   mte1, mte2, 1
        .endif
        sync        m, fix
        tstore      acc, x2, 16
        ret
