// Takes the mean off a 4 x 4 RGB image, and mixes its channels. In the twin, a SIMT function does
// in software what the load did: a thread for each of the 16 channels of each pixel.
        .include "common.inc"
        .equ    MEAN, 128

.ifndef PORTED
        .kernel mix_channels, aic, image:ptr, weights:ptr, out:ptr
        load_image_to_cbuf.f16 0, x0, x0, rgb888, 4, 4, 4, mean=MEAN * 0x100010001 // @removed
.else
        .kernel mix_channels, mix, image:ptr, weights:ptr, out:ptr, aiv=prepare, aivs=1
        cross_wait 0, mte1, 4
.endif
        load_gm_to_cbuf.f16 512, x1, 1
        sync    mte2, mte1
        load_cbuf_to_ca.f16 0, 0, 1
        load_cbuf_to_cb.f16 0, 512, 1
        sync    mte1, m
        multiply_and_store f16, 16, f32, x2
        ret

.ifdef PORTED
prepare:
        adr     x3, convert
        simt.call x3, 256, x0
        sync    v, mte3
        copy_ubuf_to_cbuf 0, 0, 1, 16
        cross_set mte3, 4, 0
        ret

convert:
        simt.id x1, thread
        and     x2, x1, 15                      // the channel
        mov     w4, 0
        cmp     x2, 3
        b.hs    1f
        lsr     x3, x1, 4
        add     x3, x3, x3, lsl 1
        add     x3, x3, x2
        ldrb    w4, [x0, x3]
        sub     w4, w4, MEAN
1:      scvtf   s0, w4
        fcvt    h0, s0
        lsl     x1, x1, 1
        str     h0, [x1]
        ret
.endif
