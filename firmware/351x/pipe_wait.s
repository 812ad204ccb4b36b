// The AIC multiplies, and signals its AIVs, which copy half of the product each. On 351x their
// wait holds only the pipe that it names, so WRONG_PIPE races there and not on 220x.
        .tile   a1, l1, f16, 32 x 32
        .tile   a0, l0a, f16, 32 x 32
        .tile   b0, l0b, f16, 32 x 32
        .tile   acc, l0c, f32, 32 x 32
        .tile   part, ub, f32, 16 x 32

        .kernel square, mix, a:ptr, product:ptr, copy:ptr, aiv=copy_half
        tload   a1, x0, 32
        set_flag mte2, mte1, 0
        wait_flag mte2, mte1, 0
        textract a0, a1
        textract b0, a1
        set_flag mte1, m, 0
        wait_flag mte1, m, 0
        tmatmul acc, a0, b0
        set_flag m, fix, 0
        wait_flag m, fix, 0
        tstore  acc, x1, 32                     // @write
        cross_set fix, 2, 0
        ret

copy_half:
        core_info x3, sub_block
        lsl     x3, x3, 4
.ifdef WRONG_PIPE
        cross_wait 0, v, 2
.else
        cross_wait 0, mte2, 2
.endif
        tload   part, x1, 32, row=x3            // @read
        set_flag mte2, mte3, 0
        wait_flag mte2, mte3, 0
        tstore  part, x2, 32, row=x3
        ret
