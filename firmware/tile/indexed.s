// An embedding look-up and its gradient: gathers and scatters of rows and of elements in GM.

        .include "macros.inc"

        .equ    ENTRIES, 50
        .equ    WIDTH, 21
        .equ    PICKS, 30

        .tile   picks, ub, i32, 1 x PICKS
        .tile   rows, ub, f32, PICKS x WIDTH
        .tile   elements, ub, f32, 1 x PICKS
        .tile   places, ub, i32, 1 x PICKS

        .kernel indexed, aiv, table:ptr, picks:ptr, rows:ptr, elements:ptr, sums:ptr, reversed:ptr
        tload   picks, x1, PICKS
        tci     places, PICKS - 1, -1
        pipe_barrier mte2
        mgather rows, x0, picks, ENTRIES, WIDTH             // @gather
        mgather elements, x0, picks, ENTRIES * WIDTH
        sync    mte2, mte3
        sync    v, mte3
        tstore  rows, x2, WIDTH
        tstore  elements, x3, PICKS
        mscatter rows, x4, picks, ENTRIES, WIDTH, atomic=add
        mscatter elements, x5, places, PICKS
        ret
