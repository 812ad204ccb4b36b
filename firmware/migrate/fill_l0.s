// Sums the columns of a matrix, or with `rows` set its rows, by multiplying with ones. The twin
// fills L1 and loads from there.
        .include "common.inc"

        .kernel sums, aic, x:ptr, out:ptr, rows:u64
        load_gm_to_cbuf.f16 0, x0, 1
.ifdef PORTED
        create_cbuf_matrix.f16 512, 1.0, 16
.endif
        sync    mte2, mte1
        cbnz    x2, 1f
        load_cbuf_to_cb.f16 0, 0, 1, transpose=1
.ifndef PORTED
        create_ca_matrix.f16 0, 1.0, 1          // @removed
.else
        load_cbuf_to_ca.f16 0, 512, 1
.endif
        b       2f
1:      load_cbuf_to_ca.f16 0, 0, 1
.ifndef PORTED
        create_cb_matrix.f16 0, 1.0, 1          // @also_removed
.else
        load_cbuf_to_cb.f16 0, 512, 1
.endif
2:      sync    mte1, m
        multiply_and_store f16, 16, f32, x1
        ret
