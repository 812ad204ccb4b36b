// Loads both operands straight from GM. The twin stages them in L1.
        .include "common.inc"

        .kernel product, aic, a:ptr, b:ptr, c:ptr
.ifndef PORTED
        load_gm_to_ca.f16 0, x0, 1              // @removed
        load_gm_to_cb.f16 0, x1, 1              // @also_removed
        sync    mte2, m
.else
        load_gm_to_cbuf.f16 0, x0, 1
        load_gm_to_cbuf.f16 512, x1, 1
        sync    mte2, mte1
        load_cbuf_to_ca.f16 0, 0, 1
        load_cbuf_to_cb.f16 0, 512, 1
        sync    mte1, m
.endif
        multiply_and_store f16, 16, f32, x2
        ret
