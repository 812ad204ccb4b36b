// 351x: a product of column-major matrices. It goes to GM column-major, and to the two AIVs in
// halves, which they put together again row-major.
#include "helpers.h"

using namespace AscendC;

constexpr uint16_t M = 48, N = 64, K = 32;

__global__ __mix__(1, 2) void columns(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR joined,
                                      uint32_t split_columns) {
  const uint16_t rows = split_columns ? M : M / 2;
  const uint16_t cols = split_columns ? N / 2 : N;
  const LocalTensor<float> half_of_c(TPosition::VECIN, 0, M * N / 2);
  if ASCEND_IS_AIC {
    const LocalTensor<half> a1(TPosition::A1, 0, M * K), b1(TPosition::B1, 4096, K * N);
    const LocalTensor<half> a2(TPosition::A2, 0, M * K), b2(TPosition::B2, 0, K * N);
    const LocalTensor<float> sums(TPosition::CO1, 0, M * N);
    DataCopy(a1, tensor_at<half>(a), Dn2NzParams(1, M, K, 0, M, M, 1, 0));
    DataCopy(b1, tensor_at<half>(b), Dn2NzParams(1, K, N, 0, K, K, 1, 0));
    order<HardEvent::MTE2_MTE1>();
    LoadData(a2, a1, LoadData2DParamsV2(0, 0, M / 16, K / 16, M / 16, M / 16, false, 0));
    LoadData(b2, b1, LoadData2DParamsV2(0, 0, K / 16, N / 16, K / 16, N / 16, true, 0));
    order<HardEvent::MTE1_M>();
    Mmad(sums, a2, b2, MmadParams(M, N, K, 0, false, true));
    order<HardEvent::M_FIX>();

    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> to_gm(N, M, M, M);
    to_gm.params.srcNzC0Stride = 1;
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(tensor_at<float>(c), sums, to_gm);
    if (split_columns) {
      FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> to_both(N, M, M, cols);
      to_both.dualDstCtl = 2;
      Fixpipe(half_of_c, sums, to_both);
    } else {  // with the intrinsic
      copy_matrix_cc_to_ub((__ubuf__ float*)half_of_c.GetPhyAddr(),
                           (__cc__ float*)sums.GetPhyAddr(), 0, N, M, cols, M, 1, 0, 0, 0, NoQuant,
                           0, false, true, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }
    CrossCoreSetFlag<2, PIPE_FIX>(0);
  } else {
    CrossCoreWaitFlag<2, PIPE_MTE3>(0);
    DataCopy(tensor_at<float>(joined)[GetSubBlockIdx() * (split_columns ? cols : rows * N)],
             half_of_c, DataCopyParams(rows, cols / 8, 0, (N - cols) / 8));
  }
}
