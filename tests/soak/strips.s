// A transpose through GM: STRIPS column strips of 32 bytes are written, and then read and
// rewritten as rows.
        .tile   strip, ub, u8, 256 x 32
        .tile   row, ub, u8, 1 x (32 * STRIPS)
        .kernel transpose, aiv, matrix:ptr
        texpands strip, 1
        pipe_barrier all
        mov     x1, x0
        mov     x2, STRIPS
        mov     x3, 32 * STRIPS
1:      tstore  strip, x1, x3
        add     x1, x1, 32
        subs    x2, x2, 1
        b.ne    1b
        pipe_barrier all
        mov     x2, 256
2:      tload   row, x0, x3
        pipe_barrier all
        tstore  row, x0, x3
        pipe_barrier all
        add     x0, x0, x3
        subs    x2, x2, 1
        b.ne    2b
        ret
