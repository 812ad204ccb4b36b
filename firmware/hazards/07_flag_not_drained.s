// The flag is primed, but the last set has no wait, and leaks into the next kernel. -D FIXED gives
// the corrected twin.
        .include    "sync.inc"
        .tile       a_l1, l1, f16, 16x64
        .tile       b_l1, l1, f16, 64x16
        .tile       a_l0, l0a, f16, 16x16
        .tile       b_l0, l0b, f16, 16x16
        .tile       acc, l0c, f32, 16x16
        k           .req x3

        .kernel     product, aic, a:ptr, b:ptr, out:ptr
        tload       a_l1, x0, 64
        tload       b_l1, x1, 16
        sync        mte2, mte1
        set_flag    m, mte1, 3
        mov         k, 0
1:      wait_flag   m, mte1, 3                          // @wait
        textract    a_l0, a_l1, col=k
        textract    b_l0, b_l1, row=k
        sync        mte1, m
        cmp         k, 0
        cset        x4, eq
        tmatmul.acc acc, a_l0, b_l0, x4
        set_flag    m, mte1, 3                          // @set
        add         k, k, 16
        cmp         k, 64
        b.lo        1b
        .ifdef      FIXED
        wait_flag   m, mte1, 3
        .endif
        sync        m, fix
        tstore      acc, x2, 16
        ret
