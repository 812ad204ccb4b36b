// The six operations that flush subnormals, and a multiplication, which does not. Row i of the
// input goes to operation i. MODE is 0 for the plain instructions, 1 for the software mode.
.ifndef MODE
        .equ    MODE, 0
.endif
        .tile   data, ub, f32, 7 x 64

.macro  apply operation, row, operands:vararg
        vload.f32 z0, data + \row * 256
        vr.\operation\().f32 z0, z0, \operands
        vstore.f32 z0, data + \row * 256, p0
.endm

        .kernel subnormals, aiv, x:ptr, y:ptr
        tload   data, x0, 64
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        vf.begin
        vp.set.f32 p0
        vr.fill.f32 z1, 0.25
        apply   exp, 0, p0, subnormals=MODE
        apply   ln, 1, p0, subnormals=MODE
        apply   sqrt, 2, p0, subnormals=MODE
        apply   rsqrt, 3, p0, subnormals=MODE
        apply   reciprocal, 4, p0, subnormals=MODE
        apply   div, 5, z1, p0, subnormals=MODE
        apply   mul, 6, z1, p0
        vf.end
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  data, x1, 64
        ret
