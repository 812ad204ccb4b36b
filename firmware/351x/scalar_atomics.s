// Every block draws a ticket, files its number under it, and folds its value into a sum, a minimum
// and a maximum. The first to arrive claims `winner`.
        .kernel tickets, aiv, values:ptr, counter:ptr, owners:ptr, totals:ptr, winner:ptr
        core_info x5, block
        atomic.u32 x6, add, x1, 1
        add     x2, x2, x6, lsl 2
        store_bypass.u32 x5, x2
        ldrsw   x7, [x0, x5, lsl 2]
        atomic.i32 x8, add, x3, x7
        add     x3, x3, 4
        atomic.i32 x8, min, x3, x7
        add     x3, x3, 4
        atomic.i32 x8, max, x3, x7
        add     x5, x5, 1
        atomic.u32 x8, cas, x4, x5, 0
        ret
