// B is fp32, so its fractals are 16x8 and a 16x16 square has its halves a column apart. The load
// takes them to be side by side. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       a_l1, l1, f32, 16x32
        .tile       b_l1, l1, f32, 32x16
        .tile       a_l0, l0a, f32, 16x32
        .tile       b_l0, l0b, f32, 32x16
        .tile       acc, l0c, f32, 16x16

        .kernel     product, aic, a:ptr, b:ptr, out:ptr
        tload       a_l1, x0, 32
        tload       b_l1, x1, 16                        // @write
        sync        mte2, mte1
        textract    a_l0, a_l1
        .ifdef      FIXED
        textract    b_l0, b_l1
        .else
        load_cbuf_to_cb_transpose.f32 b_l0, b_l1, 2, src_stride=1, dst_gap=1 // @load
        .endif
        sync        mte1, m
        tmatmul     acc, a_l0, b_l0
        sync        m, fix
        tstore      acc, x2, 16
        ret
