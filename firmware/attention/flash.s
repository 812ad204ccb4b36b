// out = softmax(Q K' / sqrt(128)) V for one head of 128, with an online softmax.
//
// q is queries x 128, k and v are keys x 128, all row-major fp16; out is queries x 128 fp32. The
// scratch takes 491520 bytes for each block.
//
// Blocks take 128 queries at a time, and walk the keys in steps of 128. Each step has four stages:
//   AIC   S = Q K'                                        -> FIFO SCORES
//   AIVs  P = exp(S - running maximum), half the rows each -> FIFO WEIGHTS
//   AIC   U = P V                                         -> FIFO UPDATES
//   AIVs  out = out * (what the maximum's change asks) + U
// The first two run AHEAD steps before the last two, so the Cube and the vector units both have work.

        .include "../tile/macros.inc"

        .ifndef AHEAD
        .equ    AHEAD, 2
        .endif
        .if     AHEAD > 2
        .error  "the scratch has slots for at most 2 steps ahead"
        .endif
        .equ    HEAD, 128
        .equ    T, 128
        .equ    HALF, T / 2
        .equ    SLOTS, 3
        .equ    SCORES, 0                       // each FIFO takes two cross-core ids
        .equ    WEIGHTS, 2
        .equ    UPDATES, 4
        .equ    SINGLE, 2                       // the event id of tiles with one buffer

        .tile   q_l1, l1, f16, T x HEAD
        .tile   p_l1, l1, f16, T x T, buffers=2
        .tile   kv_l1, l1, f16, T x HEAD, buffers=2
        .tile   a_l0, l0a, f16, T x T, buffers=2
        .tile   b_l0, l0b, f16, T x T, buffers=2
        .tile   acc, l0c, f32, T x T, buffers=2

        .tile   scores, ub, f32, HALF x T, buffers=2
        .tile   weights, ub, f16, HALF x T, buffers=2
        .tile   update, ub, f32, HALF x HEAD
        .tile   result, ub, f32, HALF x HEAD
        .tile   peak, ub, f32, HALF x 1, layout=dn          // each row's maximum so far
        .tile   total, ub, f32, HALF x 1, layout=dn         // and its sum of weights
        .tile   new_peak, ub, f32, HALF x 1, layout=dn
        .tile   step_total, ub, f32, HALF x 1, layout=dn
        .tile   decay, ub, f32, HALF x 1, layout=dn, buffers=AHEAD + 1

QUERY   .req    x0
KEY     .req    x1
VALUE   .req    x2
OUT     .req    x3
SCRATCH .req    x4
queries .req    x5
keys    .req    x6
top     .req    x7                              // these queries are `rows` from `top`
rows    .req    x8
step    .req    x9
steps   .req    x10
behind  .req    x11                             // step - AHEAD
first_key .req  x12                             // a step has `cols` keys from here
cols    .req    x13
slot    .req    x14
temp    .req    x15
skip    .req    x19                             // an AIV's rows are `mine` from `skip`
mine    .req    x20

        .macro  begin
        assert  keys, "there must be at least one key"
        core_info top, block
        mov     temp, #SLOTS * T * T * 10
        madd    SCRATCH, top, temp, SCRATCH
        tfifo   SCORES, SCRATCH, f32, T, T, SLOTS
        add     SCRATCH, SCRATCH, #SLOTS * T * T * 4
        tfifo   WEIGHTS, SCRATCH, f16, T, T, SLOTS
        add     SCRATCH, SCRATCH, #SLOTS * T * T * 2
        tfifo   UPDATES, SCRATCH, f32, T, HEAD, SLOTS
        lsl     top, top, #7
        tiles_in steps, keys, T
        mov     slot, #0
        .endm

        .macro  finish
        tfifo.end SCORES
        tfifo.end WEIGHTS
        tfifo.end UPDATES
        ret
        .endm

        .macro  keys_of which
        lsl     first_key, \which, #7
        extent  cols, first_key, keys, T
        .endm

// Goes back to `again` until the last stages have had every step.
        .macro  next_step again
        add     step, step, #1
        add     temp, steps, #AHEAD
        cmp     step, temp
        b.lo    \again
        .endm

        .macro  next_queries again
        core_info temp, blocks
        add     top, top, temp, lsl #7
        b       \again
        .endm

// Multiplies `left` by kv_l1[slot], which `extract` takes as it is or transposed.
        .macro  product left, extract, fifo
        sync    mte2, mte1, slot
        wait_flag m, mte1, slot
        textract a_l0[slot], \left
        \extract b_l0[slot], kv_l1[slot]
        set_flag mte1, mte2, slot
        sync    mte1, m, slot
        wait_flag fix, m, slot
        tmatmul acc[slot], a_l0[slot], b_l0[slot]
        set_flag m, mte1, slot
        sync    m, fix, slot
        tpush   acc[slot], \fifo
        set_flag fix, m, slot
        eor     slot, slot, #1
        .endm

        .kernel flash, mix, q:ptr, k:ptr, v:ptr, out:ptr, scratch:ptr, queries:u64, keys:u64, aiv=vector_side
        begin
        set_flag mte1, mte2, 0
        set_flag mte1, mte2, 1
        set_flag m, mte1, 0
        set_flag m, mte1, 1
        set_flag fix, m, 0
        set_flag fix, m, 1
cube_queries:
        cmp     top, queries
        b.hs    cube_done
        extent  rows, top, queries, T
        tload   q_l1, QUERY, HEAD, rows, HEAD, row=top
        mov     step, #0
cube_step:
        cmp     step, steps
        b.hs    1f
        keys_of step
        wait_flag mte1, mte2, slot
        tload   kv_l1[slot], KEY, HEAD, cols, HEAD, row=first_key
        product q_l1, textract.t, SCORES
1:      subs    behind, step, #AHEAD
        b.lo    2f
        keys_of behind
        wait_flag mte1, mte2, slot
        tload   kv_l1[slot], VALUE, HEAD, cols, HEAD, row=first_key
        tpop    p_l1[slot], WEIGHTS, rows, cols
        product p_l1[slot], textract, UPDATES
2:      next_step cube_step
        sync    mte1, mte2, SINGLE
        next_queries cube_queries
cube_done:
        wait_flag mte1, mte2, 0
        wait_flag mte1, mte2, 1
        wait_flag m, mte1, 0
        wait_flag m, mte1, 1
        wait_flag fix, m, 0
        wait_flag fix, m, 1
        finish

vector_side:
        begin
        set_flag v, mte2, 0
        set_flag v, mte2, 1
        set_flag v, mte2, SINGLE
        set_flag mte3, v, 0
        set_flag mte3, v, 1
vector_queries:
        cmp     top, queries
        b.hs    vector_done
        extent  rows, top, queries, T
        my_half skip, mine, rows
        tvalid  peak, mine, 1
        tvalid  total, mine, 1
        tvalid  result, mine, HEAD
        texpands peak, -inf
        texpands total, 0
        texpands result, 0
        mov     step, #0
vector_step:
        cmp     step, steps
        b.hs    1f
        keys_of step
        wait_flag v, mte2, slot
        tpop    scores[slot], SCORES, mine, cols, row=skip
        sync    mte2, v, slot
        tmuls   scores[slot], scores[slot], 0.08838834764    // 1 / sqrt(HEAD)
        pipe_barrier v
        trowmax new_peak, scores[slot]
        pipe_barrier v
        tmax    new_peak, new_peak, peak
        pipe_barrier v
        tsub    decay[step], peak, new_peak
        trowexpandexpdif scores[slot], scores[slot], new_peak
        pipe_barrier v
        wait_flag mte3, v, slot
        tcvt    weights[slot], scores[slot]
        sync    v, mte3, slot
        tpush   weights[slot], WEIGHTS, row=skip
        set_flag mte3, v, slot
        tmov    peak, new_peak
        texp    decay[step], decay[step]
        trowsum step_total, scores[slot]
        set_flag v, mte2, slot
        pipe_barrier v
        tfusedmuladd total, decay[step], step_total
        eor     slot, slot, #1
1:      subs    behind, step, #AHEAD
        b.lo    2f
        wait_flag v, mte2, SINGLE
        tpop    update, UPDATES, mine, HEAD, row=skip
        trowexpandmul result, result, decay[behind]
        sync    mte2, v, SINGLE
        pipe_barrier v
        tadd    result, result, update
        set_flag v, mte2, SINGLE
        pipe_barrier v
2:      next_step vector_step
        trowexpanddiv result, result, total
        sync    v, mte3, SINGLE
        add     temp, top, skip
        tstore  result, OUT, HEAD, row=temp
        sync    mte3, v, SINGLE
        next_queries vector_queries
vector_done:
        wait_flag v, mte2, 0
        wait_flag v, mte2, 1
        wait_flag v, mte2, SINGLE
        wait_flag mte3, v, 0
        wait_flag mte3, v, 1
        finish
