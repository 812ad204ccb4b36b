// Two queues at position VECIN hold nine buffers between them, and there are eight event ids. -D
// FIXED gives the corrected twin.
        .include    "sync.inc"
        .ifdef      FIXED
        .equ        Y_BUFFERS, 1
        .else
        .equ        Y_BUFFERS, 4
        .endif
        .tile       x, ub, f32, 1x64, buffers=5
        .tile       y, ub, f32, 1x64, buffers=Y_BUFFERS
        .tile       z, ub, f32, 1x64

        .kernel     sum, aiv, left:ptr, right:ptr, out:ptr
        tqueue      x, mte2, v, 0                       // @first
        tqueue      y, mte2, v, 4                       // @second
        talloc      x
        talloc      y
        tload       x, x0, 64
        tload       y, x1, 64
        tenque      x
        tenque      y
        tdeque      x
        tdeque      y
        tadd        z, x, y
        tfree       x
        tfree       y
        sync        v, mte3
        tstore      z, x2, 64
        tqueue.end  x
        tqueue.end  y
        ret
