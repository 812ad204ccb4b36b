// z = x + y in fp16, in equal contiguous shares. A share is a multiple of 128 elements.
        .include "parameters.inc"
        parameter CHUNK, 4096                   // elements in each copy
        parameter BUFFERS, 1
        parameter BYPASS, 0                     // keep x and y out of L2
        parameter APART, 0                      // give each slot's inputs, and the sums, their own banks
        parameter SCALAR, 0                     // add with scalar code

at      .req    x4
end     .req    x5
count   .req    x6
slot    .req    x7
x_ub    .req    x8
y_ub    .req    x9
z_ub    .req    x10
units   .req    x11
gm      .req    x12

        .kernel add, aiv, x:ptr, y:ptr, z:ptr, n:u64
        .if     BYPASS
        orr     x0, x0, #BYPASS_L2
        orr     x1, x1, #BYPASS_L2
        .endif
        core_info at, block
        core_info end, blocks
        udiv    count, x3, end
        mul     at, at, count
        add     end, at, count
        mov     slot, #0
        .irp    id, 0, 1
        set_flag v, mte2, \id
        set_flag mte3, v, \id
        .endr

next:   extent  count, at, end, CHUNK
        mov     x16, #2 * CHUNK
        .if     APART
        lsl     x_ub, slot, #16
        add     y_ub, x_ub, x16
        mul     z_ub, x16, slot
        add     z_ub, z_ub, #0x20000
        .else
        add     x_ub, x16, x16, lsl #1
        mul     x_ub, x_ub, slot
        add     y_ub, x_ub, x16
        add     z_ub, y_ub, x16
        .endif
        lsr     units, count, #4
        wait_flag v, mte2, slot
        add     gm, x0, at, lsl #1
        copy_gm_to_ubuf x_ub, gm, 1, units
        add     gm, x1, at, lsl #1
        copy_gm_to_ubuf y_ub, gm, 1, units
        set_flag mte2, v, slot
        wait_flag mte2, v, slot
        wait_flag mte3, v, slot
        .if     SCALAR
        set_flag v, s, 0
        wait_flag v, s, 0
        mov     x13, #0
1:      ldr     h0, [x_ub, x13, lsl #1]
        ldr     h1, [y_ub, x13, lsl #1]
        fcvt    s0, h0
        fcvt    s1, h1
        fadd    s0, s0, s1
        fcvt    h0, s0
        str     h0, [z_ub, x13, lsl #1]
        add     x13, x13, #1
        cmp     x13, count
        b.lo    1b
        set_flag s, v, 0
        wait_flag s, v, 0
        .else
        lsr     x13, count, #7
        vadd.f16 z_ub, x_ub, y_ub, x13
        .endif
        set_flag v, mte2, slot
        set_flag v, mte3, slot
        wait_flag v, mte3, slot
        add     gm, x2, at, lsl #1
        copy_ubuf_to_gm gm, z_ub, 1, units
        set_flag mte3, v, slot
        .if     BUFFERS == 2
        eor     slot, slot, #1
        .endif
        add     at, at, count
        cmp     at, end
        b.lo    next

        .irp    id, 0, 1
        wait_flag v, mte2, \id
        wait_flag mte3, v, \id
        .endr
        ret
