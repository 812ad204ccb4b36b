// K is 72, which takes five fractals. The space for A holds four and a half, and B begins there.
// -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .equ        K, 72
        .tile       a_l0, l0a, f16, 16 x K
        .tile       b_l0, l0b, f16, K x 16
        .tile       acc, l0c, f32, 16x16
        .l1
        .ifdef      FIXED
a_l1:   .space      16 * round_up(K, 16) * 2
        .else
a_l1:   .space      16 * K * 2
        .endif
b_l1:   .space      round_up(K, 16) * 16 * 2

        .text
        .kernel     product, aic, a:ptr, b:ptr, out:ptr
        copy_gm_to_cbuf_nd2nz.f16 a_l1, x0, 16, K, 2 * K, 16 // @a
        pipe_barrier mte2
        copy_gm_to_cbuf_nd2nz.f16 b_l1, x1, K, 16, 32, 80
        sync        mte2, mte1
        load_cbuf_to_ca.f16 a_l0, a_l1, 5               // @load
        load_cbuf_to_cb.f16 b_l0, b_l1, 5, transpose=1
        sync        mte1, m
        tmatmul     acc, a_l0, b_l0
        sync        m, fix
        tstore      acc, x2, 16
        ret
