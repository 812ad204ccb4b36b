// z = x + y, as add.s but with one buffer: load, add and store take turns.

        .include "../tile/macros.inc"

        .equ    CHUNK, 4096

        .tile   x_ub, ub, f32, 1 x CHUNK
        .tile   y_ub, ub, f32, 1 x CHUNK

X       .req    x0
Y       .req    x1
Z       .req    x2
N       .req    x3
next    .req    x4
last    .req    x5
count   .req    x6

        .kernel add_serial, aiv, x:ptr, y:ptr, z:ptr, n:u64
        my_share next, last, N
chunk:  cmp     next, last
        b.hs    done
        extent  count, next, last, CHUNK
        tload   x_ub, X, N, 1, count, col=next
        tload   y_ub, Y, N, 1, count, col=next
        sync    mte2, v
        tadd    x_ub, x_ub, y_ub
        sync    v, mte3
        tstore  x_ub, Z, N, col=next
        sync    mte3, mte2
        add     next, next, count
        b       chunk
done:   ret
