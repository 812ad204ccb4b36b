// z = x + y, for n fp32 elements.
//
// Each block takes one share of the vectors, a chunk at a time. With two buffers for each tile,
// one chunk is added while the next arrives and the last leaves. Buffer i uses event id i.

        .equ    CHUNK, 4096
        .equ    GRAIN, 128                      // shares start on 512-byte boundaries

        .tile   x_ub, ub, f32, 1 x CHUNK, buffers=2
        .tile   y_ub, ub, f32, 1 x CHUNK, buffers=2
        .tile   z_ub, ub, f32, 1 x CHUNK, buffers=2

X       .req    x0
Y       .req    x1
Z       .req    x2
N       .req    x3
next    .req    x4
last    .req    x5
count   .req    x6
slot    .req    x7
share   .req    x8
temp    .req    x9

        .kernel add, aiv, x:ptr, y:ptr, z:ptr, n:u64
        core_info temp, blocks
        udiv    share, N, temp
        add     share, share, #GRAIN
        and     share, share, #-GRAIN
        core_info temp, block
        mul     next, temp, share
        add     last, next, share
        cmp     last, N
        csel    last, last, N, lo
        mov     slot, #0

        set_flag v, mte2, 0                     // every buffer starts free
        set_flag v, mte2, 1
        set_flag mte3, v, 0
        set_flag mte3, v, 1

chunk:  subs    count, last, next
        b.ls    done
        mov     temp, #CHUNK
        cmp     count, temp
        csel    count, count, temp, lo

        wait_flag v, mte2, slot
        tload   x_ub[slot], X, N, 1, count, col=next
        tload   y_ub[slot], Y, N, 1, count, col=next
        set_flag mte2, v, slot

        wait_flag mte2, v, slot
        wait_flag mte3, v, slot
        tadd    z_ub[slot], x_ub[slot], y_ub[slot]
        set_flag v, mte2, slot
        set_flag v, mte3, slot

        wait_flag v, mte3, slot
        tstore  z_ub[slot], Z, N, col=next
        set_flag mte3, v, slot

        eor     slot, slot, #1
        add     next, next, count
        b       chunk

done:
        wait_flag v, mte2, 0                    // leave no flag set
        wait_flag v, mte2, 1
        wait_flag mte3, v, 0
        wait_flag mte3, v, 1
        ret
