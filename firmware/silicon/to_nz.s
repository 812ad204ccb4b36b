// The vector unit's part of turning an fp16 matrix from ND to NZ: one repeat for each row of a
// 144 x 128 tile, whose blocks land STRIDE blocks apart.
        .include "parameters.inc"
        parameter STRIDE, 144

        .kernel to_nz, aiv, rows:u64, cols:u64  // of this core's share
        lsr     x1, x1, #7
next_column:
        mov     x2, #0
next_tile:
        extent  x3, x2, x0, 144
        vcopy.f16 0x10000, 0, x3, STRIDE, 1, 1, 8
        pipe_barrier v                          // the example waits for flags between tiles
        add     x2, x2, x3
        cmp     x2, x0
        b.lo    next_tile
        subs    x1, x1, #1
        b.ne    next_column
        ret
