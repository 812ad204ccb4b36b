// Nothing holds the AIVs back, so the counter can pass 15, although the AIC keeps up in this run.
// -D FIXED gives the corrected twin.
        .equ        READY, 0
        .equ        TAKEN, 1
        .tile       work, ub, f32, 1x8192

        .kernel     stream, mix, aic=consumer, aiv=producer
consumer:
        mov         x0, 32
1:      cross_wait  READY
        sub         x0, x0, 1
        .ifdef      FIXED
        tst         x0, 7
        b.ne        1b
        cross_set   fix, 2, TAKEN
        .endif
        cbnz        x0, 1b
        ret

producer:
        mov         x0, 32
1:      texpands    work, 1.0
        pipe_barrier v
        cross_set   v, 2, READY                         // @set
        sub         x0, x0, 1
        .ifdef      FIXED
        tst         x0, 7
        b.ne        1b
        cross_wait  TAKEN
        .endif
        cbnz        x0, 1b
        ret
