// A 1 x 1 convolution of a 4 x 4 map that starts near the end of a ring buffer. On 220x img2col wraps
// at the boundary; the twin copies the start of the ring after its end.
        .include "common.inc"
        .equ    RING, 1024

        .kernel convolve, aic, ring:ptr, weights:ptr, out:ptr
        copy_gm_to_cbuf 0, x0, 1, RING / 32
        load_gm_to_cbuf.f16 2048, x1, 1
.ifndef PORTED
        set_l1_boundary RING                    // @removed
.else
        copy_gm_to_cbuf RING, x0, 1, 8
.endif
        sync    mte2, mte1
        sreg_set fmatrix, 4 << 16 | 4
        img2col_cbuf_to_ca.f16 0, RING - 256, 16, 16, 16
.ifndef PORTED
        set_l1_boundary 0                       // @also_removed
.endif
        load_cbuf_to_cb.f16 0, 2048, 1
        sync    mte1, m
        multiply_and_store f16, 16, f32, x2
        ret
