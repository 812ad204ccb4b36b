// The kernels in this folder rebuild published measurements; see docs/timing.md.

// Gives a symbol its value, unless -D has.
        .macro  parameter name, value
        .ifndef \name
        .equ    \name, \value
        .endif
        .endm

// size = min(end - start, most). Uses x16.
        .macro  extent size, start, end, most
        sub     \size, \end, \start
        mov     x16, #\most
        cmp     \size, x16
        csel    \size, \size, x16, lo
        .endm

        .equ    BYPASS_L2, 1 << 62
