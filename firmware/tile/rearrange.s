// Transposing, extracting, inserting, padding, joining, gathering and scattering in UB. All results
// go end to end into one buffer.

        .include "emit.inc"

        .irp    name, a, b, low, high
        .tile   \name, ub, f32, 8x40
        .endr
        .tile   out, ub, f32, 40x80
        .tile   index, ub, i32, 8x40

        .kernel rearrange, aiv, a:ptr, b:ptr, index:ptr, results:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   b, x1, COLS, ROWS, COLS, pad=-2
        tload   index, x2, COLS, ROWS, COLS
        sync    mte2, v
        emit    x3, out, COLS, ROWS, 4, ttrans, out, a
        emit    x3, out, 3, 11, 4, textract, out, a, 1, 8, 3, 11
        emit    x3, out, ROWS, 74, 4, tconcat, out, a, b
        emit    x3, out, ROWS, 74, 4, tinsert, out, b, 0, 16
        emit    x3, low, ROWS, COLS, 4, tinterleave, low, high, a, b
        emit    x3, high, ROWS, COLS, 4, tmov, out, high
        emit    x3, high, ROWS, COLS, 4, tdeinterleave, low, high, a, b
        emit    x3, out, ROWS, 9, 4, tgather.mask, out, a, 4, 2
        emit    x3, out, ROWS, COLS, 4, tgather, out, a, index
        tmuls   index, index, 4
        pipe_barrier v
        emit    x3, out, ROWS, COLS, 4, tgatherb, out, b, index

        tci     index                           // element (i, j) goes to row (37 i + j) % ROWS
        pipe_barrier v
        trems   index, index, ROWS
        pipe_barrier v
        emit    x3, out, ROWS, COLS, 4, tscatter, out, a, index

        tvalid  b, ROWS, 40                     // with what tload's `pad` wrote
        emit    x3, out, ROWS, 40, 4, tmov, out, b
        tvalid  a, 3, 10, row=1, col=3
        emit    x3, a, 8, 40, 4, tfillpad, a, 9
        ret
