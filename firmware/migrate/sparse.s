// c = a b, where two of every four elements along k of b are zero. The twin takes b dense.
        .include "common.inc"

        .kernel product, aic, a:ptr, kept:ptr, indices:ptr, dense:ptr, c:ptr
        load_gm_to_cbuf.i8 0, x0, 2
.ifndef PORTED
        load_gm_to_cbuf.i8 1024, x1, 1
        copy_gm_to_cbuf 2048, x2, 1, 4
        sync    mte2, mte1
        load_cbuf_to_ca.i8 0, 0, 2
        load_cbuf_to_cb_sp 0, 1024, 2048, 1     // @removed
        sync    mte1, m
        mad_sp  0, 0, 0, 16, 64, 16             // @also_removed
        sync    m, fix
        copy_matrix_cc_to_gm.i32 x4, 0, 16, 16, 16, 16
.else
        load_gm_to_cbuf.i8 1024, x3, 2
        sync    mte2, mte1
        load_cbuf_to_ca.i8 0, 0, 2
        load_cbuf_to_cb.i8 0, 1024, 2
        sync    mte1, m
        multiply_and_store i8, 64, i32, x4
.endif
        ret
