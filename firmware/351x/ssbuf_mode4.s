// Each AIV alone hands the AIC a number through SSBuffer and signals it in mode 4. The AIC answers
// each with the number's square before it even waits for the other, which mode 2 could not do.
// NO_WAIT lets the AIC read without waiting.
        .equ    SSBUF, 0x800000                 // where scalar code sees it
        .ssbuf
mail:   .space  64
        .text

        .kernel square, mix, x:ptr, y:ptr, aiv=ask
        mov     x2, SSBUF + mail
        .irp    aiv, 1, 0
.ifndef NO_WAIT
        cross_wait 16 * \aiv, s, 4
.endif
        ldr     x3, [x2, 32 * \aiv]
        mul     x3, x3, x3
        str     x3, [x2, 32 * \aiv + 8]
        cross_set s, 4, 16 * \aiv + 1
        .endr
        ret

ask:    core_info x2, sub_block
        mov     x3, SSBUF + mail
        add     x3, x3, x2, lsl 5
        ldr     x4, [x0, x2, lsl 3]
        str     x4, [x3]                        // @post
        cross_set s, 4, 0
        cross_wait 1, s, 4
        ldr     x4, [x3, 8]
        add     x1, x1, x2, lsl 3
        store_bypass.u64 x4, x1
        ret
