// z = x + times * y for 8192 fp32 elements, by repeated addition in UB.
//
// A repeat reads 256 bytes of each source. With the tiles a multiple of 512 bytes apart, both reads
// want the same eight bank groups, and take turns. SKEW moves y; 256 puts it in other banks.

        .include "../tile/macros.inc"

        .ifndef SKEW
        .equ    SKEW, 0
        .endif
        .equ    COUNT, 8192

        .tile   sum, ub, f32, 1 x COUNT, at=0
        .tile   term, ub, f32, 1 x COUNT, at=0x10000 + SKEW

        .kernel bank_conflict, aiv, x:ptr, y:ptr, z:ptr, times:u64
        tload   sum, x0, COUNT
        tload   term, x1, COUNT
        sync    mte2, v
        cbz     x3, 2f
1:      tadd    sum, sum, term
        pipe_barrier v
        subs    x3, x3, #1
        b.ne    1b
2:
        sync    v, mte3
        tstore  sum, x2, COUNT
        ret
