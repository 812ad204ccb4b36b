// y = 2x + 1 through two buffers, with a mutex for each in place of six pairs of flags. The two
// vector instructions need no barrier, since pipe V orders itself. NO_LOCK stores without the mutex.
        .equ    CHUNK, 1024
        .tile   data, ub, f32, 1 x CHUNK, buffers=2
chunk   .req    x3
slot    .req    x4

        .kernel affine, aiv, x:ptr, y:ptr, chunks:u64
        mov     chunk, 0
1:      and     slot, chunk, 1
        mutex_lock mte2, slot
        tload   data[slot], x0, CHUNK, row=chunk
        mutex_unlock mte2, slot
        mutex_lock v, slot
        tmuls   data[slot], data[slot], 2.0
        tadds   data[slot], data[slot], 1.0     // @add
        mutex_unlock v, slot
.ifdef NO_LOCK
        tstore  data[slot], x1, CHUNK, row=chunk // @store
.else
        mutex_lock mte3, slot
        tstore  data[slot], x1, CHUNK, row=chunk
        mutex_unlock mte3, slot
.endif
        add     chunk, chunk, 1
        cmp     chunk, x2
        b.lo    1b
        ret
