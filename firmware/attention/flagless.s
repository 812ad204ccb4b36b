// flash.s as one would first write it: one step after another, with no flags. It needs
//   kiln as --auto-sync --reorder
// which adds the flags, and starts each step's first stages before the step before has ended.
// Arguments and scratch are those of flash.s.

        .include "../tile/macros.inc"

        .equ    HEAD, 128
        .equ    T, 128
        .equ    HALF, T / 2
        .equ    SLOTS, 3
        .equ    SCORES, 0
        .equ    WEIGHTS, 2
        .equ    UPDATES, 4

        .tile   q_l1, l1, f16, T x HEAD
        .tile   k_l1, l1, f16, T x HEAD
        .tile   p_l1, l1, f16, T x T
        .tile   v_l1, l1, f16, T x HEAD
        .tile   q_l0, l0a, f16, T x HEAD
        .tile   p_l0, l0a, f16, T x T
        .tile   k_l0, l0b, f16, HEAD x T
        .tile   v_l0, l0b, f16, T x HEAD
        .tile   s_acc, l0c, f32, T x T
        .tile   u_acc, l0c, f32, T x HEAD

        .tile   scores, ub, f32, HALF x T
        .tile   weights, ub, f16, HALF x T
        .tile   update, ub, f32, HALF x HEAD
        .tile   result, ub, f32, HALF x HEAD
        .tile   peak, ub, f32, HALF x 1, layout=dn
        .tile   total, ub, f32, HALF x 1, layout=dn
        .tile   new_peak, ub, f32, HALF x 1, layout=dn
        .tile   step_total, ub, f32, HALF x 1, layout=dn
        .tile   decay, ub, f32, HALF x 1, layout=dn, buffers=2  // both stages of a step use it

queries .req    x5
keys    .req    x6
top     .req    x7
rows    .req    x8
step    .req    x9
key     .req    x10
cols    .req    x11
skip    .req    x12
mine    .req    x13

        .macro  begin
        assert  keys, "there must be at least one key"
        core_info top, block
        mov     x16, #SLOTS * T * T * 10
        madd    x4, top, x16, x4
        tfifo   SCORES, x4, f32, T, T, SLOTS
        add     x4, x4, #SLOTS * T * T * 4
        tfifo   WEIGHTS, x4, f16, T, T, SLOTS
        add     x4, x4, #SLOTS * T * T * 2
        tfifo   UPDATES, x4, f32, T, HEAD, SLOTS
        lsl     top, top, #7
1:      cmp     top, queries
        b.hs    3f
        extent  rows, top, queries, T
        mov     key, #0
        .endm

        .macro  next_keys
        add     key, key, #T
        cmp     key, keys
        b.lo    2b
        .endm

        .macro  finish
        core_info x16, blocks
        add     top, top, x16, lsl #7
        b       1b
3:      tfifo.end SCORES
        tfifo.end WEIGHTS
        tfifo.end UPDATES
        ret
        .endm

        .kernel flash, mix, q:ptr, k:ptr, v:ptr, out:ptr, scratch:ptr, queries:u64, keys:u64, aiv=vector_side
        begin
        tload   q_l1, x0, HEAD, rows, HEAD, row=top
        textract q_l0, q_l1
2:      extent  cols, key, keys, T
        tload   k_l1, x1, HEAD, cols, HEAD, row=key
        textract.t k_l0, k_l1
        tmatmul s_acc, q_l0, k_l0
        tpush   s_acc, SCORES
        tload   v_l1, x2, HEAD, cols, HEAD, row=key
        textract v_l0, v_l1
        tpop    p_l1, WEIGHTS, rows, cols
        textract p_l0, p_l1
        tmatmul u_acc, p_l0, v_l0
        tpush   u_acc, UPDATES
        next_keys
        finish

vector_side:
        begin
        my_half skip, mine, rows
        tvalid  peak, mine, 1
        tvalid  total, mine, 1
        tvalid  result, mine, HEAD
        texpands peak, -inf
        texpands total, 0
        texpands result, 0
        mov     step, #0
2:      extent  cols, key, keys, T
        tpop    scores, SCORES, mine, cols, row=skip
        tmuls   scores, scores, 0.08838834764   // 1 / sqrt(HEAD)
        trowmax new_peak, scores
        tmax    new_peak, new_peak, peak
        tsub    decay[step], peak, new_peak
        trowexpandexpdif scores, scores, new_peak
        tcvt    weights, scores
        tpush   weights, WEIGHTS, row=skip
        tmov    peak, new_peak
        texp    decay[step], decay[step]
        trowsum step_total, scores
        tfusedmuladd total, decay[step], step_total
        tpop    update, UPDATES, mine, HEAD, row=skip
        trowexpandmul result, result, decay[step]
        tadd    result, result, update
        add     step, step, #1
        next_keys
        trowexpanddiv result, result, total
        add     x16, top, skip
        tstore  result, x3, HEAD, row=x16
        finish
