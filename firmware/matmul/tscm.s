// C = A B + bias, with A resident in TSCM.
//
// A is M x K fp16 in NZ layout, padded to whole fractals. B is K x N row-major fp16. The bias (N
// values) and C (row-major) are fp32. Blocks split M first, in whole fractals, and N if blocks are
// left. Each loads its whole share of A once, into a TSCM queue in L1, and streams B past it.

        .equ    TM, 128
        .equ    TN, 256
        .equ    TK, 64
        .equ    TSCM_BYTES, 445 * 1024          // what L1 has left beside B and the bias

        .tile   a_tscm, l1, f16, 16 x (TSCM_BYTES / 32)     // reshaped to the share
        .tile   b_l1, l1, f16, TK x TN, buffers=2
        .tile   bias_l1, l1, f32, 1 x TN, layout=nd
        .tile   a_l0, l0a, f16, TM x TK, buffers=2
        .tile   b_l0, l0b, f16, TK x TN, buffers=2
        .tile   bias_bt, bt, f32, 1 x TN
        .tile   acc, l0c, f32, TM x TN

        .equ    BIAS_ID, 2                      // event ids 0 and 1 go with the double buffers
        .equ    TSCM_ID, 3

A       .req    x0
B       .req    x1
BIAS    .req    x2
C       .req    x3
M       .req    x4
N       .req    x5
K       .req    x6
first   .req    x7                              // the share is rows [first, last)
last    .req    x8
left    .req    x9                              // and columns [left, right)
right   .req    x10
top     .req    x11                             // this tile is rows x cols at (top, left)
rows    .req    x12
cols    .req    x13
slice   .req    x14                             // this slice is `depth` deep, from k = slice
depth   .req    x15
temp    .req    x16
units   .req    x17
slot    .req    x19
parts_m .req    x20
parts_n .req    x21
part_m  .req    x22
part_n  .req    x23
bytes   .req    x24

// size = min(end - start, most): a tile is cut short at a ragged edge.
        .macro  extent size, start, end, most
        sub     \size, \end, \start
        mov     temp, #\most
        cmp     \size, temp
        csel    \size, \size, temp, lo
        .endm

        .macro  fractals count, size
        add     \count, \size, #15
        lsr     \count, \count, #4
        .endm

// [start, end) is one of `parts` nearly equal runs of fractals that cover `size`.
        .macro  split start, end, size, part, parts
        fractals units, \size
        mul     \start, \part, units
        add     \end, \start, units
        udiv    \start, \start, \parts
        udiv    \end, \end, \parts
        lsl     \start, \start, #4
        lsl     \end, \end, #4
        cmp     \end, \size
        csel    \end, \end, \size, lo
        .endm

        .kernel tscm, aic, a:ptr, b:ptr, bias:ptr, c:ptr, M:u64, N:u64, K:u64
        assert  K, "K must be at least 1"
        cbz     M, done
        core_info parts_n, blocks
        fractals units, M
        cmp     units, parts_n
        csel    parts_m, units, parts_n, lo
        udiv    parts_n, parts_n, parts_m
        core_info temp, block
        udiv    part_n, temp, parts_m
        msub    part_m, part_n, parts_m, temp
        split   first, last, M, part_m, parts_m
        split   left, right, N, part_n, parts_n
        cmp     left, right
        b.hs    done                            // more blocks than work

        sub     rows, last, first
        fractals bytes, rows
        fractals units, K
        mul     bytes, bytes, units
        lsl     bytes, bytes, #9
        mov     units, #TSCM_BYTES
        cmp     bytes, units
        cset    temp, ls
        assert  temp, "this block's share of A, %u x %u, needs %u bytes of L1, but TSCM has %u: use more blocks, or gemm.s", rows, K, bytes, units    // @fits

        treshape a_tscm, rows, K
        tqueue  a_tscm, mte2, mte1, TSCM_ID
        talloc  a_tscm
        tload   a_tscm, A, M, row=first, layout=nz
        tenque  a_tscm
        tdeque  a_tscm

        mov     slot, #0
        set_flag mte1, mte2, 0                  // every buffer starts free
        set_flag mte1, mte2, 1
        set_flag mte1, mte2, BIAS_ID
        set_flag m, mte1, 0
        set_flag m, mte1, 1
        set_flag m, mte1, BIAS_ID
        set_flag fix, m, 0

next_column:
        extent  cols, left, right, TN
        wait_flag mte1, mte2, BIAS_ID
        tload   bias_l1, BIAS, N, 1, cols, col=left
        set_flag mte2, mte1, BIAS_ID
        wait_flag mte2, mte1, BIAS_ID
        wait_flag m, mte1, BIAS_ID
        tmov    bias_bt, bias_l1
        set_flag mte1, mte2, BIAS_ID
        mov     top, first

next_tile:
        extent  rows, top, last, TM
        mov     slice, #0
        wait_flag fix, m, 0

next_slice:
        extent  depth, slice, K, TK
        wait_flag mte1, mte2, slot
        tload   b_l1[slot], B, N, depth, cols, row=slice, col=left
        set_flag mte2, mte1, slot

        sub     temp, top, first
        wait_flag m, mte1, slot
        textract a_l0[slot], a_tscm, row=temp, col=slice
        wait_flag mte2, mte1, slot
        textract b_l0[slot], b_l1[slot]
        set_flag mte1, mte2, slot
        set_flag mte1, m, slot

        wait_flag mte1, m, slot
        cbnz    slice, 1f
        tmatmul.bias acc, a_l0[slot], b_l0[slot], bias_bt
        b       2f
1:      tmatmul.acc acc, a_l0[slot], b_l0[slot]
2:
        set_flag m, mte1, slot
        eor     slot, slot, #1
        add     slice, slice, depth
        cmp     slice, K
        b.lo    next_slice

        set_flag m, fix, 0
        wait_flag m, fix, 0
        tstore  acc, C, N, row=top, col=left
        set_flag fix, m, 0
        add     top, top, rows
        cmp     top, last
        b.lo    next_tile

        set_flag m, mte1, BIAS_ID
        add     left, left, cols
        cmp     left, right
        b.lo    next_column

        tfree   a_tscm
        tqueue.end a_tscm
        wait_flag mte1, mte2, 0                 // leave no flag set
        wait_flag mte1, mte2, 1
        wait_flag mte1, mte2, BIAS_ID
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        wait_flag m, mte1, BIAS_ID
        wait_flag fix, m, 0
done:   ret
