// 351x: the tensor API, whose copies take their sizes and strides from layouts.
#include "helpers.h"
#include "tensor_api/tensor.h"

using namespace AscendC::Te;
using AscendC::HardEvent;

constexpr uint32_t B = 2, M = 32, N = 64, K = 64;

template <class Form, class T>
__aicore__ inline auto stack(T* data, uint32_t rows, uint32_t cols) {
  return MakeTensor(MakeMemPtr(data), MakeFrameLayout<Form, kiln::plain_t<T>>(B, rows, cols));
}

template <class Tensor>
__aicore__ inline Tensor one_of(const Tensor& all, uint32_t matrix) {
  return all(MakeCoord(matrix, MakeCoord(0, 0)));
}

struct Rectified {
  static constexpr CopyL0C2GMTrait value = {RoundMode::DEFAULT, true};
};

// A batch of products with a bias, in two steps along k. `InGm` and `InL1` are the patterns of
// both operands there.
template <class InGm, class InL1, class T, class Sum>
__aicore__ inline void product(__gm__ T* a, __gm__ T* b, __gm__ Sum* bias, __gm__ Sum* c,
                               __gm__ Sum* rectified, __gm__ uint64_t* scales,
                               __gm__ half* scaled) {
  __cbuf__ T a1[B * M * K], b1[B * K * N];
  __cbuf__ Sum bias1[B * N];
  __cbuf__ uint64_t scales1[N];
  __ca__ T a2[B * M * K / 2];
  __cb__ T b2[B * K / 2 * N];
  __biasbuf__ Sum bias2[B * N];
  __cc__ Sum c2[B * M * N];
  const auto left = stack<NZLayoutPtn>(a2, M, K / 2);
  const auto right = stack<ZNLayoutPtn>(b2, K / 2, N);
  const auto start = stack<NDLayoutPtn>(bias2, 1, N);
  const auto sums = MakeTensor(MakeMemPtr(c2), MakeFrameLayout<NZLayoutPtn>(B, M, N));
  const auto row = MakeFrameLayout<NDLayoutPtn>(1, N);
  const auto table = MakeTensor(MakeMemPtr(scales1), row);

  const auto inward = MakeCopy(CopyGM2L1{});
  Copy(inward, stack<InL1>(a1, M, K), stack<InGm>(a, M, K));
  Copy(inward, stack<InL1>(b1, K, N), stack<InGm>(b, K, N));
  Copy(inward, stack<NDLayoutPtn>(bias1, 1, N), stack<NDLayoutPtn>(bias, 1, N));
  Copy(inward, table, MakeTensor(MakeMemPtr(scales), row));
  order<HardEvent::MTE2_MTE1>();
  Copy(MakeCopy(CopyL12BT{}), start, stack<NDLayoutPtn>(bias1, 1, N));
  for (uint32_t k = 0; k < K; k += K / 2) {
    Copy(MakeCopy(CopyL12L0A{}), left, stack<InL1>(a1, M, K)(MakeCoord(0, MakeCoord(0, k))));
    Copy(MakeCopy(CopyL12L0B{}), right, stack<InL1>(b1, K, N)(MakeCoord(0, MakeCoord(k, 0))));
    order<HardEvent::MTE1_M>();
    const auto step = MakeMmad(MmadOperation{}).with({M, N, K / 2, 0, false});
    for (uint32_t i = 0; i < B; ++i) {
      if (k == 0) Mmad(step, one_of(sums, i), one_of(left, i), one_of(right, i), one_of(start, i));
      if (k != 0) Mmad(step, one_of(sums, i), one_of(left, i), one_of(right, i));
    }
    order<HardEvent::M_MTE1>();
  }
  order<HardEvent::M_FIX>();
  Copy(MakeCopy(CopyL0C2GM{}), stack<NDExtLayoutPtn>(c, M, N), sums);
  Copy(MakeCopy(CopyL0C2GM{}, Rectified{}), stack<DNExtLayoutPtn>(rectified, M, N), sums);
  Copy(MakeCopy(CopyL0C2GM{}), stack<NZLayoutPtn>(scaled, M, N), sums, table);
}

#define PRODUCT(name, T, Sum, InGm, InL1)                                                  \
  __global__ __cube__ void name(__gm__ T* a, __gm__ T* b, __gm__ Sum* bias, __gm__ Sum* c, \
                                __gm__ Sum* rectified, __gm__ uint64_t* scales,            \
                                __gm__ half* scaled) {                                     \
    product<InGm, InL1>(a, b, bias, c, rectified, scales, scaled);                         \
  }
PRODUCT(f16, half, float, NDLayoutPtn, NZLayoutPtn)
PRODUCT(f32, float, float, NDLayoutPtn, ZNLayoutPtn)
PRODUCT(i8, int8_t, int32_t, DNLayoutPtn, ZNLayoutPtn)

// A window of `x` goes through UB and L1, and back. The slice asks for more rows than there are.
__global__ __mix__(1, 1) void window(__gm__ float* x, __gm__ float* y) {
  __ubuf__ float first[4 * 16], second[4 * 8], third[4 * 8];
  __cbuf__ float parked[4 * 8];
  const auto narrow = MakeFrameLayout<NDLayoutPtn>(4, 8);
  if ASCEND_IS_AIC {
    AscendC::CrossCoreWaitFlag<2, PIPE_MTE1>(0);
    Copy(MakeCopy(CopyL12UB{}), MakeTensor(MakeMemPtr(third), narrow),
         MakeTensor(MakeMemPtr(parked), narrow));
    AscendC::CrossCoreSetFlag<2, PIPE_MTE1>(1);
    return;
  }
  const auto whole = MakeTensor(MakeMemPtr(x), MakeFrameLayout<NDLayoutPtn>(10, 30));
  const auto wide = MakeTensor(MakeMemPtr(first), MakeFrameLayout<NDLayoutPtn>(4, 16));
  const auto cut = MakeTensor(MakeMemPtr(second), narrow);
  Copy(MakeCopy(CopyGM2UB{}), wide, whole.Slice(MakeCoord(6, 3), MakeShape(9, 16)));
  order<HardEvent::MTE2_V>();
  Copy(MakeCopy(CopyUB2UB{}), cut, wide(0, 8));
  order<HardEvent::V_S>();
  cut[MakeCoord(1, 2)] = whole[MakeCoord(7, 13)];
  order<HardEvent::S_MTE3>();
  Copy(MakeCopy(CopyUB2L1{}), MakeTensor(MakeMemPtr(parked), narrow), cut);
  AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(0);
  AscendC::CrossCoreWaitFlag<2, PIPE_MTE3>(1);
  Copy(MakeCopy(CopyUB2GM{}), MakeTensor(MakeMemPtr(y), MakeFrameLayout<NDLayoutPtn>(4, 5)),
       MakeTensor(MakeMemPtr(third), narrow));
}
