// c = transpose(a) b. The twin transposes with the second version of Load2D.
        .include "common.inc"

        .kernel product, aic, a:ptr, b:ptr, c:ptr
        load_gm_to_cbuf.f16 0, x0, 1
        load_gm_to_cbuf.f16 512, x1, 1
        sync    mte2, mte1
.ifndef PORTED
        load_cbuf_to_ca_transpose.f16 0, 0, 1   // @removed
.else
        load_cbuf_to_ca_v2.f16 0, 0, 1, 1, 1, 1, transpose=1
.endif
        load_cbuf_to_cb.f16 0, 512, 1
        sync    mte1, m
        multiply_and_store f16, 16, f32, x2
        ret
