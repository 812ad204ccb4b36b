// Bitwise and integer instructions, sequences and triangular masks.

        .include "emit.inc"

        .tile   a, ub, i32, 8x64
        .tile   b, ub, i32, 8x64
        .tile   out, ub, i32, 8x64
        .equ    BYTES, 4

        .macro  try op, operands:vararg
        emit    x2, out, ROWS, COLS, BYTES, \op, out, \operands
        .endm

        .kernel integer, aiv, a:ptr, b:ptr, results:ptr
        tload   a, x0, COLS, ROWS, COLS
        tload   b, x1, COLS, ROWS, COLS
        sync    mte2, v
        try     tnot, a
        try     tand, a, b
        try     tor, a, b
        try     txor, a, b
        try     tshl, a, b
        try     tshr, a, b
        try     tands, a, 0x5a
        try     tors, a, 0x5a
        try     txors, a, 0x5a
        try     tshls, a, 3
        try     tshrs, a, 3
        try     tadd, a, b
        try     tmul, a, b
        try     trem, a, b
        try     tfmod, a, b
        try     tabs, a
        try     tci, 100, -3
        try     ttri, 2
        try     ttri, -1, 1
        try     texpands, -9
        ret
