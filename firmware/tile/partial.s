// Operations on sources whose valid regions differ: b is only 3 x 20.

        .include "emit.inc"

        .irp    name, a, b, out
        .tile   \name, ub, f32, 8x64
        .endr
        .irp    name, a_index, b_index, index
        .tile   \name, ub, i32, 8x64
        .endr

        .kernel partial, aiv, a:ptr, b:ptr, results:ptr, indices:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   b, x1, 20, 3, 20
        tvalid  a_index, ROWS, COLS
        tvalid  b_index, 3, 20
        texpands a_index, 1
        texpands b_index, 2
        sync    mte2, v
        pipe_barrier v
        emit    x2, out, ROWS, COLS, 4, tpartadd, out, a, b
        emit    x2, out, ROWS, COLS, 4, tpartmul, out, b, a
        emit    x2, out, ROWS, COLS, 4, tpartmax, out, a, b
        emit    x2, out, ROWS, COLS, 4, tpartmin, out, b, a
        .irp    op, tpartargmax, tpartargmin
        emit    x2, out, ROWS, COLS, 4, \op, out, index, a, a_index, b, b_index
        emit    x3, index, ROWS, COLS, 4, tmov, index, index
        .endr
        ret
