// The faulty twin of tscm_transposed.s: A is written to TSCM transposed, and read as if it were not.

        .equ    DISAGREE, 1
        .include "tscm_transposed.s"
