// C = A B with the tiles of gemm.s, but one buffer at each level: the pipes take turns.

        .include "../tile/macros.inc"

        .equ    TM, 128
        .equ    TN, 256
        .equ    TK, 64
        .equ    TL, 256

        .tile   a_l1, l1, f16, TM x TL
        .tile   b_l1, l1, f16, TL x TN
        .tile   a_l0, l0a, f16, TM x TK
        .tile   b_l0, l0b, f16, TK x TN
        .tile   acc, l0c, f32, TM x TN

A       .req    x0
B       .req    x1
C       .req    x2
M       .req    x3
N       .req    x4
K       .req    x5
tile    .req    x6
tiles   .req    x7
across  .req    x8
top     .req    x9
left    .req    x10
rows    .req    x11
cols    .req    x12
panel   .req    x13
depth   .req    x14
slice   .req    x15
fresh   .req    x19
temp    .req    x20

        .kernel gemm_serial, aic, a:ptr, b:ptr, c:ptr, M:u64, N:u64, K:u64
        assert  K, "K must be at least 1"
        tiles_in tiles, M, TM
        tiles_in across, N, TN
        mul     tiles, tiles, across
        core_info tile, block

next_tile:
        cmp     tile, tiles
        b.hs    done
        udiv    top, tile, across
        msub    left, top, across, tile
        mov     temp, #TM
        mul     top, top, temp
        mov     temp, #TN
        mul     left, left, temp
        extent  rows, top, M, TM
        extent  cols, left, N, TN
        mov     panel, #0
        mov     fresh, #1

next_panel:
        extent  depth, panel, K, TL
        tload   a_l1, A, K, rows, depth, row=top, col=panel
        tload   b_l1, B, N, depth, cols, row=panel, col=left
        sync    mte2, mte1
        mov     slice, #0

next_slice:
        textract a_l0, a_l1, col=slice
        textract b_l0, b_l1, row=slice
        sync    mte1, m
        tmatmul.acc acc, a_l0, b_l0, init=fresh
        sync    m, mte1
        mov     fresh, #0
        add     slice, slice, #TK
        cmp     slice, depth
        b.lo    next_slice

        sync    mte1, mte2
        add     panel, panel, depth
        cmp     panel, K
        b.lo    next_panel

        sync    m, fix
        tstore  acc, C, N, row=top, col=left
        sync    fix, m
        core_info temp, blocks
        add     tile, tile, temp
        b       next_tile
done:   ret
