// Conversion, and quantisation to integers.

        .include "emit.inc"

        .tile   a, ub, f32, 8x64
        .tile   scale, ub, f32, 1x8
        .tile   offset, ub, f32, 1x8
        .tile   whole, ub, i32, 8x64
        .tile   half, ub, f16, 8x64
        .tile   brain, ub, bf16, 8x64
        .tile   signed, ub, i8, 8x64
        .tile   unsigned, ub, u8, 8x64
        .tile   out, ub, f32, 8x64

        .kernel convert, aiv, a:ptr, scale:ptr, whole:ptr, half:ptr, brain:ptr, i8:ptr, u8:ptr, back:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   scale, x1, ROWS, 1, ROWS
        tload   offset, x1, ROWS, 1, ROWS, row=1
        sync    mte2, v
        .irp    mode, rint, round, floor, ceil, trunc
        emit    x2, whole, ROWS, COLS, 4, tcvt, whole, a, \mode
        .endr
        emit    x3, half, ROWS, COLS, 2, tcvt, half, a
        emit    x3, half, ROWS, COLS, 2, tcvt, half, a, odd
        emit    x4, brain, ROWS, COLS, 2, tcvt, brain, a
        emit    x5, signed, ROWS, COLS, 1, tquant, signed, a, scale
        emit    x6, unsigned, ROWS, COLS, 1, tquant, unsigned, a, scale, offset
        emit    x7, out, ROWS, COLS, 4, tdequant, out, unsigned, scale, offset
        emit    x7, out, ROWS, COLS, 4, tcvt, out, a, floor
        ret
