// Each thread counts the Collatz steps of its number, so the threads of a warp diverge. After a
// barrier it takes the count of the thread opposite, and each warp adds its sum to a total in GM.
// NO_BARRIER leaves the barrier out; EARLY_RETURN lets one thread miss it.
        .tile   steps, ub, u32, 1 x 2048

        .kernel collatz, aiv, numbers:ptr, reversed:ptr, total:ptr, threads:u64
        core_info x4, block
        mul     x4, x4, x3
        add     x0, x0, x4, lsl 2
        add     x1, x1, x4, lsl 2
        adr     x5, thread
        simt.call x5, x3, x0, x1, x2
        ret

thread: simt.id x4, thread
        ldr     w5, [x0, x4, lsl 2]
        mov     x6, 0
1:      cmp     x5, 1
        b.eq    3f
        add     x6, x6, 1                       // @loop
        tbnz    x5, 0, 2f
        lsr     x5, x5, 1
        b       1b
2:      add     x5, x5, x5, lsl 1
        add     x5, x5, 1
        b       1b
3:      mov     x7, steps
        str     w6, [x7, x4, lsl 2]             // @store
.ifdef EARLY_RETURN
        cbnz    x4, 4f
        ret                                     // @return
.endif
4:
.ifndef NO_BARRIER
        simt.barrier                            // @barrier
.endif
        simt.id x8, threads
        sub     x8, x8, x4
        sub     x8, x8, 1
        ldr     w9, [x7, x8, lsl 2]             // @load
        str     w9, [x1, x4, lsl 2]
        simt.warp.u32 x10, sum, x6
        simt.id x11, lane
        cbnz    x11, 5f
        simt.atomic.u32 x12, add, x2, x10
5:      ret
