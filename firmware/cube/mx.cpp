// 351x: C = A * transpose(B) with an e8m0 scale for every 32 elements of a row of either.
#include "helpers.h"

using namespace AscendC;

constexpr uint16_t M = 32, N = 48, K = 128;

template <class T>
__aicore__ inline LocalTensor<T> load(TPosition position, uint32_t l1, GM_ADDR values,
                                      GM_ADDR scales, uint16_t rows) {
  constexpr uint16_t kRowBytes = kiln::bytes_of<T>(K);
  constexpr uint16_t kPairs = K / 64;
  const LocalTensor<T> staged(TPosition::A1, l1, rows * K), operand(position, 0, rows * K);
  const LocalTensor<half> pairs(TPosition::A1, l1 + 8192, rows * kPairs);
  DataCopy(staged, tensor_at<T>(values), Nd2NzParams(1, rows, kRowBytes, 0, kRowBytes, rows, 1, 0));
  // Taken as 16-bit pairs and transposed, the scales fall into blocks of 16 rows by 2.
  DataCopy(pairs, tensor_at<half>(scales), Dn2NzParams(1, kPairs, rows, 0, kPairs, kPairs, 1, 0));
  order<HardEvent::MTE2_MTE1>();
  LoadData(operand, staged, pairs.template ReinterpretCast<fp8_e8m0_t>(),
           LoadData2DParamsV2(0, 0, rows / 16, kRowBytes / 32, rows / 16, rows / 16, false, 0),
           LoadData2DMxParams(0, 0, rows / 16, kPairs, kPairs, kPairs));
  return operand;
}

__global__ __cube__ void mx(GM_ADDR a, GM_ADDR a_scales, GM_ADDR b, GM_ADDR b_scales, GM_ADDR c) {
  const auto left = load<LEFT>(TPosition::A2, 0, a, a_scales, M);
  const auto right = load<RIGHT>(TPosition::B2, 16384, b, b_scales, N);
  const LocalTensor<float> sums(TPosition::CO1, 0, M * N);
  order<HardEvent::MTE1_M>();
  if constexpr (kiln::bits_of<LEFT> == 8) {
    MmadMx(sums, left, right, MmadParams(M, N, K, 0, false, true));
  } else {  // with the intrinsic
    mad_mx((__cc__ float*)sums.GetPhyAddr(), (__ca__ LEFT*)left.GetPhyAddr(),
           (__cb__ RIGHT*)right.GetPhyAddr(), M, K, N, 0, false, false, true);
  }
  order<HardEvent::M_FIX>();
  Fixpipe(tensor_at<float>(c), sums, FixpipeParamsArch3510<>(N, M, M, N));
}
