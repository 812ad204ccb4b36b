// C = 2 * A * B for 16 x 16 matrices in native instructions. Unit flags order the two products
// before Fixpipe, in place of an event flag. With FLAGS=0 nothing does.
        .kernel unit_flag, aic
        copy_gm_to_cbuf_nd2nz.f16 0, x0, 16, 16, 32, 16
        copy_gm_to_cbuf_nd2nz.f16 512, x1, 16, 16, 32, 16
        set_flag mte2, mte1, 0
        wait_flag mte2, mte1, 0
        load_cbuf_to_ca.f16 0, 0, 1
        load_cbuf_to_cb.f16 0, 512, 1, transpose=1
        set_flag mte1, m, 0
        wait_flag mte1, m, 0
        mad.f16 0, 0, 0, 16, 16, 16, unit_flag=2 * FLAGS
        pipe_barrier m
        mad.f16 0, 0, 0, 16, 16, 16, start=accumulate, unit_flag=3 * FLAGS    // @last
        copy_matrix_cc_to_gm.f32 x2, 0, 16, 16, 16, 16, unit_flag=3 * FLAGS   // @store
        ret
