// The first kernel leaves atomic add on, or with -D MASK a narrowed vector mask. The second
// assumes the defaults. -D FIXED gives the corrected twin.
        .include    "sync.inc"
        .equ        ATOMIC_ADD, 1
        .equ        TYPE_F32, 1
        .tile       t, ub, f32, 1x64

        .kernel     first, aiv, out:ptr
        .ifdef      MASK
        sreg_set    mask_low, 0xff                      // @mask
        .else
        sreg_set    atomic_type, TYPE_F32
        sreg_set    atomic_op, ATOMIC_ADD               // @atomic
        .endif
        .ifdef      FIXED
        sreg_set    atomic_op, 0
        sreg_set    mask_low, -1
        .endif
        ret

        .kernel     second, aiv, out:ptr
        copy_gm_to_ubuf t, x0, 1, 8
        sync        mte2, v
        vector_dup.f32 t, 5.0
        sync        v, mte3
        copy_ubuf_to_gm x0, t, 1, 8
        ret
