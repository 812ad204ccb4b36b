// Copies x[top : top + 32, left : left + 32, 16 : 48] out of an H x W x 64 fp16 image.
//
// PIECE is what one tload moves: 0 a pixel, 1 a line of the window, 2 all of it.

        .include "../tile/macros.inc"

        .ifndef PIECE
        .equ    PIECE, 2
        .endif
        .equ    CHANNELS, 64
        .equ    FIRST, 16
        .equ    TAKEN, 32
        .equ    SIDE, 32

        .tile   crop, ub, f16, (SIDE * SIDE) x TAKEN

IMAGE   .req    x0
OUT     .req    x1
W       .req    x2
top     .req    x3
left    .req    x4
corner  .req    x5                              // pixel numbers in the image
from    .req    x6
to      .req    x7                              // and in the window
temp    .req    x8

        .kernel strided_hwc, aiv, x:ptr, y:ptr, W:u64, top:u64, left:u64
        madd    corner, top, W, left
        .if     PIECE == 2
        lsl     temp, W, #6
        tload   crop, IMAGE, CHANNELS, SIDE, TAKEN, row=corner, col=FIRST, groups=SIDE, group_stride=temp
        .else
        .equ    STEP, 1 + PIECE * (SIDE - 1)
        mov     to, #0
1:      lsr     temp, to, #5
        madd    from, temp, W, corner
        and     temp, to, #SIDE - 1
        add     from, from, temp
        tvalid  crop, STEP, TAKEN, row=to
        tload   crop, IMAGE, CHANNELS, row=from, col=FIRST
        add     to, to, #STEP
        cmp     to, #SIDE * SIDE
        b.lo    1b
        tvalid  crop, SIDE * SIDE, TAKEN
        .endif
        sync    mte2, mte3
        tstore  crop, OUT, TAKEN
        ret
