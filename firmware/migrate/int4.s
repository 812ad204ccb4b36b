// c = a transpose(b) for int4 matrices of 16 x 64. In the twin each AIV casts one of them to int8,
// by way of f16.
        .include "common.inc"

.ifndef PORTED
        .kernel product, aic, a:ptr, b:ptr, c:ptr, scratch:ptr
        load_gm_to_cbuf.i4 0, x0, 1
        load_gm_to_cbuf.i4 512, x1, 1
        sync    mte2, mte1
        load_cbuf_to_ca.i4 0, 0, 1
        load_cbuf_to_cb.i4 0, 512, 1
        sync    mte1, m
        multiply_and_store i4, 64, i32, x2      // @removed
        ret
.else
        .tile   nibbles, ub, i4, 16 x 64
        .tile   halves, ub, f16, 16 x 64
        .tile   bytes, ub, i8, 16 x 64
        .tile   both, l1, i8, 16 x 64, buffers=2

        .kernel product, mix, a:ptr, b:ptr, c:ptr, scratch:ptr, aiv=widen
        cross_wait 0, mte2, 2
        tload   both[0], x3, 64
        tload   both[1], x3, 64, row=16
        sync    mte2, mte1
        load_cbuf_to_ca.i8 0, both[0], 2
        load_cbuf_to_cb.i8 0, both[1], 2
        sync    mte1, m
        multiply_and_store i8, 64, i32, x2
        ret

widen:  core_info x4, sub_block
        cmp     x4, 0
        csel    x0, x0, x1, eq
        tload   nibbles, x0, 64
        sync    mte2, v
        tcvt    halves, nibbles
        pipe_barrier v
        tcvt    bytes, halves
        sync    v, mte3
        lsl     x4, x4, 4
        tstore  bytes, x3, 64, row=x4
        cross_set mte3, 2, 0
        ret
.endif
