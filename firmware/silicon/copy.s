// Reads a row-major fp16 matrix tile by tile, and does nothing with it. As in the measured kernels,
// nothing orders the copies, which all land in one buffer: run it with --no-check.
        .include "parameters.inc"
        parameter TILE_ROWS, 64
        parameter TILE_COLS, 64
        parameter TO_L1, 0                      // ND to NZ on an AIC, or else to UB
        parameter BANDS, 1                      // of columns; each is finished before the next
        parameter PASSES, 1                     // over each band
        parameter SHARED, 0                     // every core reads every row, past L2
        parameter ROTATE, 0                     // and starts at a tile row of its own

rows    .req    x1
cols    .req    x2
first   .req    x3                              // this core's first row
share   .req    x4
left    .req    x5                              // the band
right   .req    x6
passes  .req    x7
done    .req    x8                              // rows of the share
row     .req    x9
col     .req    x10
width   .req    x11
gm      .req    x12
stride  .req    x13
band    .req    x14

        .if     TO_L1
        .kernel copy, aic, matrix:ptr, rows:u64, cols:u64
        .else
        .kernel copy, aiv, matrix:ptr, rows:u64, cols:u64
        .endif
        core_info first, block
        .if     SHARED
        orr     x0, x0, #BYPASS_L2
        mov     share, rows
        mov     x16, #ROTATE * TILE_ROWS
        mul     first, first, x16
        .else
        core_info share, blocks
        udiv    share, rows, share
        mul     first, first, share
        .endif
        lsl     stride, cols, #1
        mov     x16, #BANDS
        udiv    band, cols, x16
        mov     left, #0

next_band:
        add     right, left, band
        mov     passes, #PASSES
next_pass:
        mov     done, #0
next_row:
        add     row, first, done
        udiv    x16, row, rows
        msub    row, x16, rows, row
        mov     col, left
next_tile:
        extent  width, col, right, TILE_COLS
        madd    gm, row, stride, x0
        add     gm, gm, col, lsl #1
        .if     TO_L1
        copy_gm_to_cbuf_nd2nz.f16 0, gm, TILE_ROWS, width, stride, TILE_ROWS
        .else
        lsl     x15, width, #1
        sub     x16, stride, x15
        copy_gm_to_ubuf_align.u16 0, gm, TILE_ROWS, x15, x16
        .endif
        add     col, col, width
        cmp     col, right
        b.lo    next_tile
        add     done, done, #TILE_ROWS
        cmp     done, share
        b.lo    next_row
        subs    passes, passes, #1
        b.ne    next_pass
        mov     left, right
        cmp     left, cols
        b.lo    next_band
        ret
