// Tile instructions and paths that only 351x has.

        .include "../macros.inc"

// A (32 x 64 fp32) is quantised to MXFP8 on the vector unit. The codes and scales are results too.
        .tile   wide, ub, f32, 32x64
        .tile   codes, ub, e4m3, 32x64
        .tile   exponents, ub, e8m0, 32x2

        .kernel quantise, aiv, a:ptr, codes:ptr, scales:ptr
        tload   wide, x0, 64
        sync    mte2, v
        tquant.mx codes, exponents, wide
        sync    v, mte3
        tstore  codes, x1, 64
        tstore  exponents, x2, 2
        ret

// C = A B in MXFP8, then its first row again by GEMV. B's scales have a row for each column of B.
        .tile   a_l1, l1, e4m3, 32x128
        .tile   b_l1, l1, e4m3, 128x48
        .tile   row_l1, l1, e4m3, 1x128, layout=nd
        .tile   a_scales, l1, e8m0, 32x4, layout=nd
        .tile   b_scales, l1, e8m0, 48x4, layout=nd
        .tile   a_l0, l0a, e4m3, 32x128
        .tile   row_l0, l0a, e4m3, 16x128, layout=nd
        .tile   b_l0, l0b, e4m3, 128x48
        .tile   acc, l0c, f32, 32x48, buffers=2

        .kernel mx, aic, a:ptr, a_scales:ptr, b:ptr, b_scales:ptr, c:ptr
        tload   a_l1, x0, 128
        tload   row_l1, x0, 128
        tload   a_scales, x1, 4
        tload   b_l1, x2, 48
        tload   b_scales, x3, 4
        sync    mte2, mte1
        textract a_l0, a_l1
        textract row_l0, row_l1
        textract b_l0, b_l1
        textract.scale a_l0, a_scales
        textract.scale row_l0, a_scales
        textract.scale b_l0, b_scales
        sync    mte1, m
        tmatmul.mx acc[0], a_l0, b_l0
        tgemv.mx acc[1], row_l0, b_l0
        sync    m, fix
        tstore  acc[0], x4, 48
        tstore  acc[1], x4, 48, row=32
        ret

// Counts the high bytes of each row, then the low bytes of the elements whose high byte is 1.
        .tile   keys, ub, u16, 2x200
        .tile   prefix, ub, u16, 2x1
        .tile   bins, ub, u32, 2x256, buffers=2

        .kernel histogram, aiv, keys:ptr, bins:ptr
        tload   keys, x0, 200
        texpands prefix, 1
        sync    mte2, v
        thistogram bins[0], keys, 1
        thistogram bins[1], keys, 0, prefix
        sync    v, mte3
        tstore  bins[0], x1, 256
        tstore  bins[1], x1, 256, row=2
        ret

// C = A B with 32 x 32 matrices. Each AIV loads half of the column-major A and puts it in L1. The
// AIC loads the column-major B, stores C column-major, and also sends half of C's rows to each AIV
// and B to the second, which store what they get.
        .tile   half_ub, ub, f16, 16x32
        .tile   result_ub, ub, f32, 16x32
        .tile   b_ub, ub, f16, 32x32, layout=nz
        .tile   left_l1, l1, f16, 32x32
        .tile   right_l1, l1, f16, 32x32
        .tile   left_l0, l0a, f16, 32x32
        .tile   right_l0, l0b, f16, 32x32

        .kernel paths, mix, a:ptr, b:ptr, by_columns:ptr, by_rows:ptr, b_nz:ptr, aiv=halves
        tload   right_l1, x1, 32, layout=dn
        sync    mte2, mte1
        cross_wait 0, mte1, 2
        tmov    b_ub, right_l1, to=aiv1
        tmov    left_l0, left_l1
        tmov    right_l0, right_l1
        sync    mte1, m
        tmatmul acc, left_l0, right_l0
        sync    m, fix
        tstore  acc, x2, 32, layout=dn
        tmov    result_ub, acc, to=rows
        cross_set fix, 2, 1
        ret

halves: core_info x5, sub_block
        lsl     x5, x5, #4
        tload   half_ub, x0, 32, row=x5, layout=dn
        sync    mte2, mte3
        tinsert left_l1, half_ub, x5, 0
        cross_set mte3, 2, 0
        cross_wait 1, mte3, 2
        tstore  result_ub, x3, 32, row=x5
        cbz     x5, 1f
        tstore  b_ub, x4, 32, layout=nz
1:      ret
