// Sorts each of 2 rows of 300 scores, descending: by 32, then by 128, then the three runs together.

        .include "macros.inc"

        .equ    COUNT, 300

        .tile   scores, ub, f32, 2 x COUNT
        .tile   order, ub, u32, 2 x COUNT
        .tile   records, ub, f32, 2 x (2 * COUNT)
        .tile   runs, ub, f32, 2 x (2 * COUNT)
        .tile   run, ub, f32, 2x256, buffers=3

        .kernel sort, aiv, scores:ptr, sorted:ptr, order:ptr
        tload   scores, x0, COUNT
        tci     order
        sync    mte2, v
        pipe_barrier v
        tsort32 records, scores, order
        pipe_barrier v
        tmrgsort runs, records, 32
        pipe_barrier v
        .irp    i, 0, 1, 2
        textract run[\i], runs, col=\i * 256
        .endr
        pipe_barrier v
        tmrgsort.lists records, run[0], run[1], run[2]
        pipe_barrier v
        tgather.mask scores, records, 2, 0
        treshape records, 2, 2 * COUNT, u32
        tgather.mask order, records, 2, 1
        sync    v, mte3
        tstore  scores, x1, COUNT
        tstore  order, x2, COUNT
        ret
