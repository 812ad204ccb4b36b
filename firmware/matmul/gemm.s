// C = A B. A is M x K and B is K x N, both row-major fp16; C is row-major fp32.
//
// Blocks take TM x TN tiles of C in turn. Operands come into L1 in panels TL deep, and go on to the
// Cube in slices TK deep. Both levels have two buffers, so loading, extracting and multiplying
// overlap. Buffer i uses event id i.
//
// gemm_swizzled.s and gemm_expert.s set these; see docs/tuning.md.
//   BAND       visit the tiles in bands of so many columns
//   UNIT_FLAG  hand results to Fixpipe by unit flags

        .equ    TM, 128
        .equ    TN, 256
        .equ    TK, 64
        .equ    TL, 256

        .tile   a_l1, l1, f16, TM x TL, buffers=2
        .tile   b_l1, l1, f16, TL x TN, buffers=2
        .tile   a_l0, l0a, f16, TM x TK, buffers=2
        .tile   b_l0, l0b, f16, TK x TN, buffers=2
        .tile   acc, l0c, f32, TM x TN

A       .req    x0
B       .req    x1
C       .req    x2
M       .req    x3
N       .req    x4
K       .req    x5
tile    .req    x6
down    .req    x7                              // tiles in a column of C
across  .req    x8                              // and in a row
top     .req    x9                              // this tile is rows x cols at (top, left)
left    .req    x10
rows    .req    x11
cols    .req    x12
panel   .req    x13                             // this panel is `depth` deep, from k = panel
depth   .req    x14
slice   .req    x15                             // k within the panel
temp    .req    x16
spare   .req    x17
slot    .req    x19                             // the L1 buffer
half    .req    x20                             // the L0 buffer
fresh   .req    x21                             // 1 for a tile's first product
band    .req    x22

// size = min(end - start, most): a tile is cut short at a ragged edge.
        .macro  extent size, start, end, most
        sub     \size, \end, \start
        mov     temp, #\most
        cmp     \size, temp
        csel    \size, \size, temp, lo
        .endm

        .kernel gemm, aic, a:ptr, b:ptr, c:ptr, M:u64, N:u64, K:u64
        assert  K, "K must be at least 1"
        add     down, M, #TM - 1
        mov     temp, #TM
        udiv    down, down, temp
        add     across, N, #TN - 1
        mov     temp, #TN
        udiv    across, across, temp
        core_info tile, block
        mov     slot, #0
        mov     half, #0

        set_flag mte1, mte2, 0                  // every buffer starts free
        set_flag mte1, mte2, 1
        set_flag m, mte1, 0
        set_flag m, mte1, 1
        .ifndef UNIT_FLAG
        set_flag fix, m, 0
        .endif

next_tile:
        mul     temp, down, across
        cmp     tile, temp
        b.hs    done
        .ifdef  BAND
        mov     spare, #BAND
        mul     temp, down, spare
        udiv    band, tile, temp
        msub    rows, band, temp, tile          // the tile's number within its band
        mul     left, band, spare
        extent  cols, left, across, BAND        // the band's width
        udiv    top, rows, cols
        msub    temp, top, cols, rows
        add     left, left, temp
        tbz     band, #0, 1f
        sub     top, down, top                  // odd bands run upwards
        sub     top, top, #1
1:
        .else
        udiv    top, tile, across
        msub    left, top, across, tile
        .endif
        mov     temp, #TM
        mul     top, top, temp
        mov     temp, #TN
        mul     left, left, temp
        extent  rows, top, M, TM
        extent  cols, left, N, TN
        mov     panel, #0
        mov     fresh, #1
        .ifndef UNIT_FLAG
        wait_flag fix, m, 0
        .endif

next_panel:
        extent  depth, panel, K, TL
        wait_flag mte1, mte2, slot
        tload   a_l1[slot], A, K, rows, depth, row=top, col=panel
        tload   b_l1[slot], B, N, depth, cols, row=panel, col=left
        set_flag mte2, mte1, slot
        wait_flag mte2, mte1, slot
        mov     slice, #0

next_slice:
        wait_flag m, mte1, half
        textract a_l0[half], a_l1[slot], col=slice
        textract b_l0[half], b_l1[slot], row=slice
        set_flag mte1, m, half
        wait_flag mte1, m, half
        add     slice, slice, #TK
        .ifdef  UNIT_FLAG
        add     temp, panel, slice
        cmp     temp, K
        mov     spare, #2
        cinc    spare, spare, hs                // 3 on the last product hands the tile over
        tmatmul.acc acc, a_l0[half], b_l0[half], init=fresh, unit_flag=spare
        .else
        tmatmul.acc acc, a_l0[half], b_l0[half], init=fresh
        .endif
        set_flag m, mte1, half
        mov     fresh, #0
        eor     half, half, #1
        cmp     slice, depth
        b.lo    next_slice

        set_flag mte1, mte2, slot
        eor     slot, slot, #1
        add     panel, panel, depth
        cmp     panel, K
        b.lo    next_panel

        .ifdef  UNIT_FLAG
        tstore  acc, C, N, row=top, col=left, unit_flag=3
        .else
        set_flag m, fix, 0
        wait_flag m, fix, 0
        tstore  acc, C, N, row=top, col=left
        set_flag fix, m, 0
        .endif
        core_info temp, blocks
        add     tile, tile, temp
        b       next_tile

done:
        wait_flag mte1, mte2, 0                 // leave no flag set
        wait_flag mte1, mte2, 1
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        .ifndef UNIT_FLAG
        wait_flag fix, m, 0
        .endif
        ret
