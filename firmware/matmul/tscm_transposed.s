// C = A B, where GM holds both operands transposed: A as K x M and B as N x K. Sizes up to 128.
//
// A is loaded as it lies and transposed on its way out of TSCM. B goes into a `zn` tile, which
// keeps column-major data as it is. With -D DISAGREE the reader takes the TSCM buffer for an
// untransposed A: every size still fits, but the numbers are wrong. Unless M and K round up to the
// same number of fractals, the checker reports `layout`.

        .include "../tile/macros.inc"

        .tile   a_tscm, l1, f16, 128x128
        .tile   b_l1, l1, f16, 128x128, layout=zn
        .tile   a_l0, l0a, f16, 128x128
        .tile   b_l0, l0b, f16, 128x128
        .tile   acc, l0c, f32, 128x128

A       .req    x0
B       .req    x1
C       .req    x2
M       .req    x3
N       .req    x4
K       .req    x5

        .kernel tscm_transposed, aic, at:ptr, bt:ptr, c:ptr, M:u64, N:u64, K:u64
        tqueue  a_tscm, mte2, mte1, 0
        talloc  a_tscm
        treshape a_tscm, K, M
        tload   a_tscm, A, M                    // @write
        tenque  a_tscm
        tload   b_l1, B, K, K, N, layout=dn
        sync    mte2, mte1, 1

        tdeque  a_tscm
        .ifdef  DISAGREE
        treshape a_tscm, M, K
        textract a_l0, a_tscm                   // @read
        .else
        textract.t a_l0, a_tscm
        .endif
        tfree   a_tscm
        textract b_l0, b_l1
        sync    mte1, m
        tmatmul acc, a_l0, b_l0
        sync    m, fix
        tstore  acc, C, N
        tqueue.end a_tscm
        ret
