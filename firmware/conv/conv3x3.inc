// A 3x3 convolution with a padding of 1, from H x W x 64 fp16 to H x W x 128 fp32. The weights are
// 3 x 3 x 64 x 128 fp16.
//
// An item of work is a tile of 32 x 32 pixels and a group of 16 output channels. Its partial sums
// stay in L0C until they are complete. Blocks take runs of items. The including file says what
// stays in L1 from one item to the next:
//   KEEP_INPUT    the tile's pixels; the group changes fastest
//   KEEP_WEIGHTS  the group's weights; the tile changes fastest

        .include "../tile/macros.inc"

        .equ    INPUTS, 64
        .equ    OUTPUTS, 128
        .equ    SIDE, 32
        .equ    GROUP, 16
        .equ    DEPTH, 9 * INPUTS
        .equ    LINES, 4                        // of a tile, in one product
        .equ    TK, 96

        .tile   window, l1, f16, ((SIDE + 2) * (SIDE + 2)) x INPUTS, buffers=2
        .tile   filters, l1, f16, DEPTH x GROUP, buffers=2
        .tile   a_l0, l0a, f16, (LINES * SIDE) x TK, buffers=2
        .tile   b_l0, l0b, f16, TK x GROUP, buffers=2
        .tile   acc, l0c, f32, (LINES * SIDE) x GROUP, buffers=2

IMAGE   .req    x0
WEIGHTS .req    x1
OUT     .req    x2
H       .req    x3
W       .req    x4
item    .req    x5
last    .req    x6
tile    .req    x7
channel .req    x8                              // the group's first
top     .req    x9                              // the tile is height x width at (top, left)
left    .req    x10
height  .req    x11
width   .req    x12
line    .req    x13
slice   .req    x14
temp    .req    x15
spare   .req    x16
lines   .req    x17
window_h .req   x18                             // the tile and its border, as far as the image goes
window_w .req   x19
pad_top .req    x20                             // 1 where img2col must supply the border
pad_bottom .req x21
pad_left .req   x22
pad_right .req  x23
window_id .req  x24                             // buffer and event id: 0 or 1
filter_id .req  x25                             // 2 or 3
half    .req    x26
sums    .req    x27
held    .req    x28                             // the tile or the channel that stays in L1

        .macro  border size, pad_before, pad_after, start, length, end
        cmp     \start, #0
        cset    \pad_before, eq
        add     \size, \start, \length
        cmp     \size, \end
        cset    \pad_after, eq
        add     \size, \length, #2
        sub     \size, \size, \pad_before
        sub     \size, \size, \pad_after
        .endm

// Frees one of two buffers in L1, and waits for the other.
        .macro  swap_buffers id
        set_flag mte1, mte2, \id
        eor     \id, \id, #1
        wait_flag mte1, mte2, \id
        .endm

        .macro  count_tiles count, across
        tiles_in \count, H, SIDE
        tiles_in \across, W, SIDE
        mul     \count, \count, \across
        .endm

        .kernel conv3x3, aic, x:ptr, w:ptr, y:ptr, H:u64, W:u64
        count_tiles temp, line
        lsl     temp, temp, #3                  // OUTPUTS / GROUP items for each tile
        my_share item, last, temp
        mov     held, #-1
        mov     window_id, #0
        mov     filter_id, #2
        mov     half, #0
        mov     sums, #0
        set_flag mte1, mte2, 1
        set_flag mte1, mte2, 3
        set_flag m, mte1, 0
        set_flag m, mte1, 1
        set_flag fix, m, 0
        set_flag fix, m, 1

next_item:
        cmp     item, last
        b.hs    done
        count_tiles temp, line
        .ifdef  KEEP_WEIGHTS
        udiv    channel, item, temp
        msub    tile, channel, temp, item
        .else
        lsr     tile, item, #3
        and     channel, item, #7
        .endif
        lsl     channel, channel, #4
        udiv    top, tile, line
        msub    left, top, line, tile
        lsl     top, top, #5
        lsl     left, left, #5
        extent  height, top, H, SIDE
        extent  width, left, W, SIDE
        border  window_h, pad_top, pad_bottom, top, height, H
        border  window_w, pad_left, pad_right, left, width, W

        .ifdef  KEEP_INPUT
        cmp     tile, held
        b.eq    1f
        mov     held, tile
        .endif
        add     temp, top, pad_top
        sub     temp, temp, #1
        madd    temp, temp, W, left
        add     temp, temp, pad_left
        sub     temp, temp, #1                  // the window's first pixel
        lsl     spare, W, #6                    // elements in a line of the image
        swap_buffers window_id
        tload   window[window_id], IMAGE, INPUTS, window_w, INPUTS, row=temp, groups=window_h, group_stride=spare
        sync    mte2, mte1, window_id
1:
        .ifdef  KEEP_WEIGHTS
        cmp     channel, held
        b.eq    2f
        mov     held, channel
        .endif
        swap_buffers filter_id
        .irp    plane, 0, 1, 2, 3               // img2col orders k as 16 channels, within tap, within plane
        tvalid  filters[filter_id], 0, 0, row=\plane * 9 * 16
        tload   filters[filter_id], WEIGHTS, OUTPUTS, 16, GROUP, row=\plane * 16, col=channel, groups=9, group_stride=INPUTS * OUTPUTS
        .endr
        tvalid  filters[filter_id], DEPTH, GROUP
        sync    mte2, mte1, filter_id
2:      mov     line, #0

next_lines:
        extent  lines, line, height, LINES
        mov     slice, #0
        wait_flag fix, m, sums
next_slice:
        mul     temp, line, width
        mul     spare, lines, width
        wait_flag m, mte1, half
        timg2col a_l0[half], window[window_id], window_h, window_w, 3, 3, temp, slice, spare, TK, top=pad_top, bottom=pad_bottom, left=pad_left, right=pad_right
        textract b_l0[half], filters[filter_id], row=slice
        sync    mte1, m, half
        cmp     slice, #0
        cset    temp, eq
        tmatmul.acc acc[sums], a_l0[half], b_l0[half], init=temp
        set_flag m, mte1, half
        eor     half, half, #1
        add     slice, slice, #TK
        cmp     slice, #DEPTH
        b.lo    next_slice

        add     temp, top, line
        madd    temp, temp, W, left
        lsl     spare, W, #7                    // elements in a line of the result
        sync    m, fix, sums
        tstore  acc[sums], OUT, OUTPUTS, row=temp, col=channel, groups=lines, group_stride=spare
        set_flag fix, m, sums
        eor     sums, sums, #1
        add     line, line, lines
        cmp     line, height
        b.lo    next_lines
        add     item, item, #1
        b       next_item

done:   eor     window_id, window_id, #1
        eor     filter_id, filter_id, #1
        wait_flag mte1, mte2, window_id
        wait_flag mte1, mte2, filter_id
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        wait_flag fix, m, 0
        wait_flag fix, m, 1
        ret
