// Each kernel here is written for 220x. With PORTED defined, it is its twin for 351x.

.macro  sync from, to
        set_flag \from, \to, 0
        wait_flag \from, \to, 0
.endm

// Multiplies what lies at address 0 of L0A and L0B, and stores the 16 x 16 result.
.macro  multiply_and_store type, k, result, out
        mad.\type 0, 0, 0, 16, \k, 16
        sync    m, fix
        copy_matrix_cc_to_gm.\result \out, 0, 16, 16, 16, 16
.endm
