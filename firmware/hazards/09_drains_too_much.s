// The consumer frees 10 slots and exits. The producer has used 8 of those, and then waits for 4
// more. -D FIXED gives the corrected twin.
        .equ        FREE, 1
        .equ        SENT, 10
        .equ        USED, 8
        .ifdef      FIXED
        .equ        DRAINED, SENT - USED
        .else
        .equ        DRAINED, 4
        .endif

        .kernel     slots, mix, aic=producer, aiv=consumer, aivs=1
producer:
        .rept       USED
        cross_wait  FREE
        .endr
        mov         x0, DRAINED
1:      cross_wait  FREE                                // @wait
        subs        x0, x0, 1
        b.ne        1b
        ret

consumer:
        mov         x0, SENT
1:      cross_set   mte3, 2, FREE                       // @set
        subs        x0, x0, 1
        b.ne        1b
        ret
