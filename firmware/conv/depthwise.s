// A 3x3 depthwise convolution without padding, from H x W x 64 to (H - 2) x (W - 2) x 64, in fp32.
// The weights are 3 x 3 x 64.
//
// Blocks share the output's lines, and take each in strips of pixels. All nine weight rows stay in
// UB; with REFETCH each is loaded again when its tap comes up, and the vector unit waits for it.

        .include "../tile/macros.inc"

        .equ    CHANNELS, 64
        .equ    STRIP, 32

        .tile   window, ub, f32, (3 * (STRIP + 2)) x CHANNELS, buffers=2
        .tile   sum, ub, f32, STRIP x CHANNELS, buffers=2
        .tile   term, ub, f32, STRIP x CHANNELS
        .ifdef  REFETCH
        .tile   taps, ub, f32, 1 x CHANNELS
        .else
        .tile   taps, ub, f32, 9 x CHANNELS
        .endif

IMAGE   .req    x0
WEIGHTS .req    x1
OUT     .req    x2
H       .req    x3
W       .req    x4
line    .req    x5
last    .req    x6
left    .req    x7
pixels  .req    x8
wide    .req    x9                              // pixels + 2
out_w   .req    x10
pitch   .req    x11                             // elements in a line of the image
slot    .req    x12
temp    .req    x13

        .macro  tap dy, dx
        .ifdef  REFETCH
        sync    v, mte2, 2
        tload   taps, WEIGHTS, CHANNELS, row=3 * \dy + \dx
        sync    mte2, v, 2
        .else
        tvalid  taps, 1, CHANNELS, row=3 * \dy + \dx
        .endif
        mov     temp, #\dy
        mul     temp, temp, wide
        add     temp, temp, #\dx
        tvalid  window[slot], pixels, CHANNELS, row=temp
        .if     \dy + \dx == 0
        tcolexpandmul sum[slot], window[slot], taps
        .else
        tcolexpandmul term, window[slot], taps
        pipe_barrier v
        tadd    sum[slot], sum[slot], term
        pipe_barrier v
        .endif
        .endm

        .kernel depthwise, aiv, x:ptr, w:ptr, y:ptr, H:u64, W:u64
        cmp     H, #3
        ccmp    W, #3, #0, hs
        cset    temp, hs
        assert  temp, "the image is %u x %u, but must be at least 3 x 3", H, W
        sub     out_w, W, #2
        sub     temp, H, #2
        my_share line, last, temp
        lsl     pitch, W, #6
        mov     slot, #0
        .ifndef REFETCH
        tload   taps, WEIGHTS, CHANNELS
        .endif
        set_flag v, mte2, 0
        set_flag v, mte2, 1
        set_flag mte3, v, 0
        set_flag mte3, v, 1

next_line:
        cmp     line, last
        b.hs    done
        mov     left, #0
next_strip:
        extent  pixels, left, out_w, STRIP
        add     wide, pixels, #2
        madd    temp, line, W, left
        tvalid  window[slot], 0, 0
        wait_flag v, mte2, slot
        tload   window[slot], IMAGE, CHANNELS, wide, CHANNELS, row=temp, groups=3, group_stride=pitch
        sync    mte2, v, slot
        wait_flag mte3, v, slot
        .irp    dy, 0, 1, 2
        tap     \dy, 0
        tap     \dy, 1
        tap     \dy, 2
        .endr
        set_flag v, mte2, slot
        sync    v, mte3, slot
        madd    temp, line, out_w, left
        tstore  sum[slot], OUT, CHANNELS, row=temp
        set_flag mte3, v, slot
        eor     slot, slot, #1
        add     left, left, pixels
        cmp     left, out_w
        b.lo    next_strip
        add     line, line, #1
        b       next_line

done:
        wait_flag v, mte2, 0
        wait_flag v, mte2, 1
        wait_flag mte3, v, 0
        wait_flag mte3, v, 1
        ret
