// A barrier on MTE2 does not hold the scalar unit, which reads a row index before it has arrived
// and follows it out of the table. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .tile       index, ub, u32, 1x8
        .tile       row, ub, f32, 1x8

        .kernel     gather_row, aiv, indices:ptr, table:ptr, out:ptr
        mov         x4, index
        mov         w5, 0x7000000                       // what an earlier round might have left
        str         w5, [x4]
        sync        s, mte2
        tload       index, x0, 8                        // @load
        .ifdef      FIXED
        sync        mte2, s
        .else
        pipe_barrier mte2
        .endif
        ldr         w5, [x4]                            // @read
        add         x1, x1, x5, lsl 5
        tload       row, x1, 8                          // @gather
        sync        mte2, mte3
        tstore      row, x2, 8
        ret
