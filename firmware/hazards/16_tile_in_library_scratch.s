// A library routine takes the top 8 KB of UB as scratch space, where the caller has put a tile. -D
// FIXED gives the corrected twin.
        .include    "sync.inc"
        .equ        SCRATCH, 184 * 1024
        .ifdef      FIXED
        .tile       mine, ub, f32, 1x64, at=183 * 1024
        .else
        .tile       mine, ub, f32, 1x64, at=185 * 1024
        .endif

        .kernel     caller, aiv, out:ptr
        mov         x19, x30
        texpands    mine, 5.0
        pipe_barrier v
        bl          routine
        sync        v, mte3
        tstore      mine, x0, 64
        ret         x19

routine:
        region_begin ub, SCRATCH, 8192, "library scratch" // @scratch
        vector_dup.f32 SCRATCH, 0.0, repeat=32
        region_end  ub, SCRATCH
        ret
