// Reductions and expansions along rows and columns.

        .include "emit.inc"

        .tile   a, ub, f32, 8x64
        .tile   out, ub, f32, 8x64
        .tile   per_row, ub, f32, 8x1
        .tile   per_col, ub, f32, 1x64
        .tile   index, ub, i32, 8x64

        .kernel axis, aiv, a:ptr, r:ptr, c:ptr, expanded:ptr, rows:ptr, cols:ptr, indices:ptr, pairs:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   per_row, x1, 1, ROWS, 1
        tload   per_col, x2, COLS, 1, COLS
        sync    mte2, v
        .irp    op, add, sub, mul, div, max, min, expdif
        emit    x3, out, ROWS, COLS, 4, trowexpand\op, out, a, per_row
        emit    x3, out, ROWS, COLS, 4, tcolexpand\op, out, a, per_col
        .endr
        emit    x3, out, ROWS, COLS, 4, trowexpand, out, per_row
        emit    x3, out, ROWS, COLS, 4, tcolexpand, out, per_col
        .irp    op, sum, prod, max, min
        emit    x4, out, ROWS, 1, 4, trow\op, out, a
        emit    x5, out, 1, COLS, 4, tcol\op, out, a
        .endr
        .irp    op, argmax, argmin
        emit    x6, index, ROWS, 1, 4, trow\op, index, a
        emit    x6, index, 1, COLS, 4, tcol\op, index, a
        .endr
        emit    x7, out, ROWS, 19, 4, tpairreducesum, out, a
        ret
