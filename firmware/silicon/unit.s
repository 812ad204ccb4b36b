// Runs COUNT instructions of one unit back to back, on whatever its buffers hold.
        .include "parameters.inc"
        parameter OPERATION, 0                  // 0 add, 1 exp, 2 div, 3 maxs, 4 mad
        parameter COUNT, 1
        parameter REPEATS, 64
        parameter SRC1, 0x4000                  // the first source is at 0
        parameter DST, 0x10000
        parameter UNIT_FLAG, 0

        .if     OPERATION == 4
        .kernel unit, aic
        .else
        .kernel unit, aiv
        .endif
        mov     x0, #COUNT
1:
        .if     OPERATION == 0
        vadd.f32 DST, 0, SRC1, REPEATS
        .elseif OPERATION == 1
        vexp.f32 DST, 0, REPEATS
        .elseif OPERATION == 2
        vdiv.f32 DST, 0, SRC1, REPEATS
        .elseif OPERATION == 3
        vmaxs.f32 DST, 0, 1.0, REPEATS
        .else
        mad.f16 0, 0, 0, 128, 64, 256, accumulate, unit_flag=2 * UNIT_FLAG
        .endif
        .if     OPERATION != 4 && COUNT > 1
        pipe_barrier v                          // as the vendor's compiler puts between two writes
        .endif
        subs    x0, x0, #1
        b.ne    1b
        ret
