// Every element-wise and tile-scalar instruction on floats, and compare and select. -D HALF: fp16.

        .include "emit.inc"

        .ifdef  HALF
        .equ    BYTES, 2
        .irp    name, a, b, c, out
        .tile   \name, ub, f16, 8x64
        .endr
        .else
        .equ    BYTES, 4
        .irp    name, a, b, c, out
        .tile   \name, ub, f32, 8x64
        .endr
        .endif
        .tile   mask, ub, u8, 8x8

        .macro  try op, operands:vararg
        emit    x3, out, ROWS, COLS, BYTES, \op, out, \operands
        .endm

// For those that update their destination, which starts as c.
        .macro  update op, operands:vararg
        tmov    out, c
        pipe_barrier v
        try     \op, \operands
        .endm

        .kernel elementwise, aiv, a:ptr, b:ptr, c:ptr, results:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   b, x1, COLS, ROWS, COLS
        tload   c, x2, COLS, ROWS, COLS
        sync    mte2, v
        try     tabs, a
        try     tneg, a
        try     trelu, a
        try     texp, a
        try     tlog, b
        try     tsqrt, b
        try     trsqrt, b
        try     trecip, b
        try     tadd, a, b
        try     tsub, a, b
        try     tmul, a, b
        try     tdiv, a, b
        try     tmax, a, b
        try     tmin, a, b
        try     trem, a, b
        try     tfmod, a, b
        try     tpow, b, a
        try     tprelu, a, b
        try     taddrelu, a, b
        try     tsubrelu, a, b
        try     tadds, a, 1.5
        try     tsubs, a, 1.5
        try     tmuls, a, -3
        try     tdivs, a, 3
        try     tdivs, b, 3, 1
        try     tmaxs, a, 0.5
        try     tmins, a, 0.5
        try     trems, a, 0.75
        try     tfmods, a, 0.75
        try     tpows, b, 1.5
        try     tlrelu, a, 0.25
        try     taddc, a, b, c
        try     tsubc, a, b, c
        try     taddsc, a, 2, c
        try     tsubsc, a, 2, c
        update  taxpy, a, 2.5
        update  tmuladddst, a, b
        update  tfusedmuladd, a, b
        update  tfusedmuladdrelu, a, b
        .irp    comparison, eq, ne, lt, gt, ge, le
        tcmp    mask, a, c, \comparison
        pipe_barrier v
        try     tsel, mask, a, b
        .endr
        tcmps   mask, a, 0.5, gt
        pipe_barrier v
        try     tsels, mask, a, -1
        ret
