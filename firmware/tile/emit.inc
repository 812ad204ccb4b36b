// For the kernels that try a family of vector instructions. Operands are ROWS x COLS, which fills
// neither the tiles nor their last block.

        .include "macros.inc"

        .equ    ROWS, 5
        .equ    COLS, 37

// Runs one instruction on V, stores the rows x cols of `tile` at `to`, and moves `to` past them.
        .macro  emit to, tile, rows, cols, bytes, op, operands:vararg
        \op     \operands
        sync    v, mte3
        tstore  \tile, \to, \cols
        sync    mte3, v
        add     \to, \to, #\rows * \cols * \bytes
        .endm
