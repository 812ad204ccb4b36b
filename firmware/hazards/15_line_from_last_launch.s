// With --exit-cache keep, the first try of a polling loop hits a line from the launch before,
// although the host has cleared the word since. -D FIXED gives the corrected twin.
        .kernel     peek, aiv, ready:ptr
        ldr         w1, [x0]                            // @old
        ret

        .kernel     rendezvous, aiv, ready:ptr
        core_info   x1, block
        cbz         x1, waiter
        str         w1, [x0]
        dcci        x0
        ret

waiter:
        .ifdef      FIXED
        dcci        x0
        .endif
        ldr         w1, [x0]                            // @first
        cbnz        w1, 2f
1:      dcci        x0
        ldr         w1, [x0]
        cbz         w1, 1b
2:      ret
