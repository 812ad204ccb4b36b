// C = leaky_relu(A B) in fp16, with a slope of 1/8. A is M x K and B is K x N, row-major fp16.
//
// The AIC multiplies, and leaves each tile in one of two slots in GM. Both AIVs then take half of
// its rows. Cross-core flag FULL says that a slot is written, and EMPTY that both halves are read.
// The scratch takes 2 * 128 * 128 * 4 = 131072 bytes for each block.

        .include "../tile/macros.inc"

        .equ    T, 128
        .equ    FULL, 0
        .equ    EMPTY, 1
        .equ    PAIR, 2                         // the cross-core mode between an AIC and its AIVs

        .tile   a_l1, l1, f16, T x T, buffers=2
        .tile   b_l1, l1, f16, T x T, buffers=2
        .tile   a_l0, l0a, f16, T x T, buffers=2
        .tile   b_l0, l0b, f16, T x T, buffers=2
        .tile   acc, l0c, f32, T x T
        .tile   wide, ub, f32, (T / 2) x T
        .tile   narrow, ub, f16, (T / 2) x T

A       .req    x0
B       .req    x1
C       .req    x2
SCRATCH .req    x3
M       .req    x4
N       .req    x5
K       .req    x6
tile    .req    x7
last    .req    x8
across  .req    x9
top     .req    x10
left    .req    x11
rows    .req    x12
cols    .req    x13
slot    .req    x14                             // the address of this tile's slot
temp    .req    x15
slice   .req    x19
depth   .req    x20
half    .req    x21
skip    .req    x22
mine    .req    x23

// Both kinds of core walk the same tiles.
        .macro  first_tile
        tiles_in temp, M, T
        tiles_in across, N, T
        mul     temp, temp, across
        my_share tile, last, temp
        .endm

        .macro  locate_tile
        udiv    top, tile, across
        msub    left, top, across, tile
        lsl     top, top, #7
        lsl     left, left, #7
        extent  rows, top, M, T
        extent  cols, left, N, T
        core_info slot, block
        and     temp, tile, #1
        add     slot, temp, slot, lsl #1
        add     slot, SCRATCH, slot, lsl #16
        .endm

        .kernel matmul_lrelu, mix, a:ptr, b:ptr, c:ptr, scratch:ptr, M:u64, N:u64, K:u64, aiv=activate
        assert  K, "K must be at least 1"
        first_tile
        mov     half, #0
        set_flag mte1, mte2, 0
        set_flag mte1, mte2, 1
        set_flag m, mte1, 0
        set_flag m, mte1, 1
multiply:
        cmp     tile, last
        b.hs    2f
        locate_tile
        mov     slice, #0
1:      extent  depth, slice, K, T
        wait_flag mte1, mte2, half
        tload   a_l1[half], A, K, rows, depth, row=top, col=slice
        tload   b_l1[half], B, N, depth, cols, row=slice, col=left
        sync    mte2, mte1, half
        wait_flag m, mte1, half
        textract a_l0[half], a_l1[half]
        textract b_l0[half], b_l1[half]
        set_flag mte1, mte2, half
        sync    mte1, m, half
        cmp     slice, #0
        cset    temp, eq
        tmatmul.acc acc, a_l0[half], b_l0[half], init=temp
        set_flag m, mte1, half
        eor     half, half, #1
        add     slice, slice, depth
        cmp     slice, K
        b.lo    1b

        sync    m, fix
        cross_wait EMPTY, fix, PAIR
        tstore  acc, slot, T
        cross_set fix, PAIR, FULL
        sync    fix, m
        add     tile, tile, #1
        b       multiply
2:
        wait_flag mte1, mte2, 0
        wait_flag mte1, mte2, 1
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        cross_wait EMPTY, fix, PAIR             // leave no count behind
        cross_wait EMPTY, fix, PAIR
        ret

activate:
        first_tile
        cross_set mte2, PAIR, EMPTY             // both slots start empty
        cross_set mte2, PAIR, EMPTY
1:      cmp     tile, last
        b.hs    2f
        locate_tile
        my_half skip, mine, rows
        cross_wait FULL, mte2, PAIR
        tload   wide, slot, T, mine, cols, row=skip
        cross_set mte2, PAIR, EMPTY
        sync    mte2, v
        tlrelu  wide, wide, 0.125
        pipe_barrier v
        tcvt    narrow, wide
        sync    v, mte2
        sync    v, mte3
        add     top, top, skip
        tstore  narrow, C, N, row=top, col=left
        sync    mte3, v
        add     tile, tile, #1
        b       1b
2:      ret
