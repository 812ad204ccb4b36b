// Each block fills its 16 elements of `out` with (block + 1) * 3, by way of a call and a loop.
        .tile   row, ub, f32, 1x16
        .kernel fill, aiv, out:ptr, spin:u64
        mov     x20, x30
        core_info x2, block                     // @block
        add     x0, x0, x2, lsl #6
        add     x2, x2, #1
        bl      triple                          // @call
        ucvtf   s0, x3                          // @convert
        texpands row, s0                        // @expand
        set_flag v, mte3, 0                     // @set
        wait_flag v, mte3, 0                    // @wait
        tstore  row, x0, 16                     // @store
        print   "block done: %d\n", x3          // @print
spin:   cbz     x1, 1f                          // @spin
        add     x4, x4, #1
        b       spin
1:      ret     x20                             // @end

triple: mov     x3, #0                          // @triple
        mov     x4, #3
again:  add     x3, x3, x2                      // @again
        subs    x4, x4, #1
        b.ne    again                           // @loop
        ret                                     // @return
