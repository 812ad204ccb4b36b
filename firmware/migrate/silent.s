// Nothing here is removed, and yet each kernel behaves differently on 351x.
        .include "common.inc"

// Lays A out in L0A row of fractals by row, as 220x wants it.
        .kernel l0a_order, aic, a:ptr, b:ptr, c:ptr
        load_gm_to_cbuf.f16 0, x0, 4
        load_gm_to_cbuf.f16 2048, x1, 2
        sync    mte2, mte1
        load_cbuf_to_ca.f16 0, 0, 4
        load_cbuf_to_cb.f16 0, 2048, 2
        sync    mte1, m
        mad.f16 0, 0, 0, 32, 32, 16             // @l0a
        sync    m, fix
        copy_matrix_cc_to_gm.f32 x2, 0, 32, 16, 32, 16
        ret

        .tile   data, ub, f32, 1 x 64
        .kernel tiny_roots, aiv, x:ptr, y:ptr
        tload   data, x0, 64
        sync    mte2, v
        tsqrt   data, data                      // @subnormals
        sync    v, mte3
        tstore  data, x1, 64
        ret

// Blocks 256 bytes apart use two of the 16 bank groups of 220x, and one of the 8 of 351x.
        .kernel strided, aiv, x:ptr, y:ptr
        copy_gm_to_ubuf 4096, x0, 1, 8
        sync    mte2, v
        vabs.f32 8192, 4096, 1, 8, 1            // @banks
        sync    v, mte3
        copy_ubuf_to_gm x1, 8192, 8, 1, 7
        ret
