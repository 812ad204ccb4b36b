// C = the sum over all devices of A B, as in a matmul whose K is split between them. A is M x K and
// B is K x N in fp16, C is fp32. M is a multiple of 128, N of 256, K of 64.
//
// Each AIC computes tiles of a band of 128 rows, and counts them on the band's signal. One AIV
// hands each finished band to the collective engine, while the Cubes go on.
//   UNFUSED  reduce everything at the end
//   EARLY    count a tile before Fixpipe has written it: a race
        .tile   a_l1, l1, f16, 128 x 64, buffers=2
        .tile   b_l1, l1, f16, 64 x 256, buffers=2
        .tile   a_l0, l0a, f16, 128 x 64, buffers=2
        .tile   b_l0, l0b, f16, 64 x 256, buffers=2
        .tile   acc, l0c, f32, 128 x 256

C       .req    x2
signals .req    x3                              // one for each band, 64 bytes apart
M       .req    x4
N       .req    x5
K       .req    x6
across  .req    x7
tile    .req    x8
top     .req    x9
left    .req    x10
k       .req    x11
slot    .req    x12
temp    .req    x13
rank    .req    x14

        .kernel matmul_all_reduce, mix, a:ptr, b:ptr, c:ptr, signals:ptr, M:u64, N:u64, K:u64
        lsr     across, N, #8
        core_info tile, block
        core_info temp, is_aic
        cbnz    temp, cube
        core_info temp, sub_block
        orr     temp, temp, tile
        cbnz    temp, 2f

        mov     top, #0
        lsl     k, N, #7
1:      twait   signals, across
        .ifndef UNFUSED
        collective.all_reduce.f32 C, C, k       // @reduce
        add     C, C, k, lsl #2
        .endif
        add     signals, signals, #64
        add     top, top, #128
        cmp     top, M
        b.lo    1b
        .ifdef  UNFUSED
        mul     k, M, N
        collective.all_reduce.f32 C, C, k
        .endif
        collective.wait
2:      ret

cube:   core_info rank, device
        mov     slot, #0
        .irp    id, 0, 1
        set_flag mte1, mte2, \id
        set_flag m, mte1, \id
        .endr
next_tile:
        udiv    top, tile, across
        msub    left, top, across, tile
        lsl     top, top, #7
        lsl     left, left, #8
        cmp     top, M
        b.hs    done
        mov     k, #0
next_slice:
        wait_flag mte1, mte2, slot
        tload   a_l1[slot], x0, K, row=top, col=k
        tload   b_l1[slot], x1, N, row=k, col=left
        set_flag mte2, mte1, slot
        wait_flag mte2, mte1, slot
        wait_flag m, mte1, slot
        textract a_l0[slot], a_l1[slot]
        textract b_l0[slot], b_l1[slot]
        set_flag mte1, mte2, slot
        set_flag mte1, m, slot
        wait_flag mte1, m, slot
        cmp     k, #0
        cset    temp, eq
        tmatmul.acc acc, a_l0[slot], b_l0[slot], init=temp
        set_flag m, mte1, slot
        eor     slot, slot, #1
        add     k, k, #64
        cmp     k, K
        b.lo    next_slice

        set_flag m, fix, 0
        wait_flag m, fix, 0
        tstore  acc, C, N, row=top, col=left    // @store
        add     temp, signals, top, lsr #1
        .ifdef  EARLY
        tnotify rank, temp
        .endif
        set_flag fix, s, 0
        wait_flag fix, s, 0
        .ifndef EARLY
        tnotify rank, temp
        .endif
        core_info temp, blocks
        add     tile, tile, temp
        b       next_tile

done:   .irp    id, 0, 1
        wait_flag mte1, mte2, \id
        wait_flag m, mte1, \id
        .endr
        ret
