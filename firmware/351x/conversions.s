// Widens 256 bytes of a narrow format in registers, and narrows the result again.
        .tile   codes, ub, u8, 1 x 256
        .tile   wide, ub, u8, 1 x 1024
        .tile   again, ub, u8, 1 x 256

// A register takes 256 / `ratio` bytes of codes: one for each lane of `ratio` bytes.
.macro  round_trip narrow, type, ratio, lanes, unpack, pack
        .kernel \narrow, aiv, codes:ptr, wide:ptr, again:ptr
        sreg_get x3, ctrl
        orr     x4, x3, 1 << 48                 // keep infinities and NaN
        sreg_set ctrl, x4
        copy_gm_to_ubuf codes, x0, 1, 8
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        vf.begin
        vp.set.u8 p0
        .set    part, 0
        .rept   \ratio
        vload.u8 z0, codes + part * 256 / \ratio, \unpack
        vr.cast.\type\().\narrow z1, z0, p0
        vstore.u8 z1, wide + part * 256, p0
        vr.cast.\narrow\().\type z2, z1, p0
        vstore.\lanes z2, again + part * 256 / \ratio, p0, \pack
        .set    part, part + 1
        .endr
        vf.end
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        copy_ubuf_to_gm x1, wide, 1, 8 * \ratio
        copy_ubuf_to_gm x2, again, 1, 8
        sreg_set ctrl, x3
        ret
.endm

        round_trip e4m3, f32, 4, u32, unpack4, pack4
        round_trip e5m2, f32, 4, u32, unpack4, pack4
        round_trip hif8, f32, 4, u32, unpack4, pack4
        round_trip e2m3, f32, 4, u32, unpack4, pack4
        round_trip e3m2, f32, 4, u32, unpack4, pack4
        round_trip e8m0, bf16, 2, u16, unpack, pack
        round_trip e2m1, bf16, 4, u32, unpack4, pack4
        round_trip e1m2, bf16, 4, u32, unpack4, pack4
        round_trip i4, f16, 4, u32, unpack4, pack4
