// Softmax of each row in one vector function: nested hardware loops, predicates for the ragged
// end of a row, reductions, and a local memory barrier. NO_BARRIER leaves the barrier out.
        .tile   data, ub, f32, 16 x 256
        .equ    ROW_BYTES, 1024
rows    .req    x2
cols    .req    x3
passes  .req    x4
row     .req    x5
at      .req    x6
left    .req    x7

// Runs its body for each register of the row, with the lanes that hold data in p1.
.macro  each_register
        mov     at, row
        mov     left, cols
        vloop   passes
1:      vp.set.f32 p1, left
.endm
.macro  next_register
        add     at, at, 256
        sub     left, left, 64
        vloop.next x9
        cbnz    x9, 1b
.endm

        .kernel softmax, aiv, x:ptr, y:ptr, rows:u64, cols:u64
        tload   data, x0, cols, rows, cols
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        add     passes, cols, 63
        lsr     passes, passes, 6
        mov     row, data

        vf.begin
        vp.set.f32 p0
        vloop   rows
2:      vr.fill.f32 z1, -inf
        vr.fill.f32 z2, 0.0
        each_register
        vload.f32 z0, at
        vr.max.f32 z1, z1, z0, p1, merge
        next_register
        vr.reduce.f32 z1, max, z1, p0
        vr.broadcast.f32 z1, z1, p0

        each_register
        vload.f32 z0, at
        vr.exp_sub.f32 z3, z0, z1, p1
        vr.add.f32 z2, z2, z3, p0
        vstore.f32 z3, at, p1                   // @store
        next_register
        vr.reduce.f32 z2, sum, z2, p0
        vr.broadcast.f32 z2, z2, p0
.ifndef NO_BARRIER
        vf.barrier all
.endif

        each_register
        vload.f32 z4, at                        // @load
        vr.div.f32 z3, z4, z2, p1
        vstore.f32 z3, at, p1
        next_register
        add     row, row, ROW_BYTES
        vloop.next x9
        cbnz    x9, 2b
        vf.end

        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  data, x1, cols
        ret
