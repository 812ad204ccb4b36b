// Copies through UB, with the debug check guarding block 8, just after the buffer. The twin drops the
// check: a tile's bounds say the same.
        .include "common.inc"
        .tile   data, ub, f32, 1 x 64

        .kernel copy, aiv, x:ptr, y:ptr
.ifndef PORTED
        ub_check 0, 8, 8, 63                    // @removed
.endif
        tload   data, x0, 64
        sync    mte2, mte3
        tstore  data, x1, 64
.ifndef PORTED
        ub_check 0, 0, 0, 0                     // @also_removed
.endif
        ret
