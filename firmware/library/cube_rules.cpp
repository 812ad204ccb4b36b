// Documented limits of the Cube core's calls. Each kernel breaks one if `wrong` is not 0.
#include "helpers.h"

using namespace AscendC;

constexpr uint16_t kSide = 32;

// Every element is 16.
__aicore__ inline LocalTensor<float> product() {
  const LocalTensor<half> a(TPosition::A2, 0, kSide * 16);
  const LocalTensor<half> b(TPosition::B2, 0, kSide * 16);
  const LocalTensor<float> c(TPosition::CO1, 0, kSide * kSide);
  Fill(a, InitConstValueParams<half>(1, 2, 0, half(1)));
  Fill(b, InitConstValueParams<half>(1, 2, 0, half(1)));
  order<HardEvent::MTE1_M>();
  MmadParams shape;
  shape.m = shape.n = kSide;
  shape.k = 16;
  Mmad(c, a, b, shape);
  order<HardEvent::M_FIX>();
  return c;
}

// Fixpipe waits for the one before it, so the sum needs no barrier.
__global__ __cube__ void two_parts(GM_ADDR y, uint32_t) {
  const LocalTensor<float> c = product();
  const FixpipeParamsV220 params(kSide, kSide, kSide, kSide, false);
  Fixpipe(tensor_at<float>(y), c, params);
  SetAtomicAdd<float>();
  Fixpipe(tensor_at<float>(y), c, params);
  SetAtomicNone();
}

__global__ __cube__ void result_type(GM_ADDR y, uint32_t wrong) {
  FixpipeParamsV220 params(kSide, kSide, kSide, kSide, false);
  params.quantPre = wrong ? NoQuant : F322F16;
  Fixpipe(tensor_at<half>(y), product(), params);  // @result_type
}

__global__ __cube__ void nz_address(GM_ADDR y, uint32_t wrong) {
  const FixpipeParamsV220 params(16, kSide, kSide, 2 * kSide, false);
  const GlobalTensor<float> to = tensor_at<float>(y)[wrong ? 1 : 8];
  Fixpipe<float, float, CFG_NZ>(to, product(), params);  // @nz_address
}

__global__ __cube__ void short_stride(GM_ADDR y, uint32_t wrong) {
  const FixpipeParamsV220 params(kSide, kSide, kSide, wrong ? 16 : kSide, false);
  Fixpipe(tensor_at<float>(y), product(), params);  // @short_stride
}

// With one row, the strides between rows say nothing.
__global__ __cube__ void many_matrices(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<half> l1(TPosition::A1, 0, 4096 * 16);
  const Nd2NzParams params(wrong ? 4096 : 4095, 1, 16, 0, 0, 1, 0, 16);
  DataCopy(l1, tensor_at<half>(y), params);  // @many_matrices
}

__global__ __cube__ void nz_overlap(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<half> l1(TPosition::A1, 0, kSide * kSide);
  const Nd2NzParams params(1, kSide, kSide, 0, kSide, wrong ? 16 : kSide, 1, 0);
  DataCopy(l1, tensor_at<half>(y), params);  // @nz_overlap
}

__global__ __cube__ void pipe_flags(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;  // @pipe
  if (!wrong) pipe.Destroy();
  SetFlag<HardEvent::M_MTE1>(EVENT_ID2);  // @pipe_flags
  WaitFlag<HardEvent::M_MTE1>(EVENT_ID2);
  if (wrong) SetFlag<HardEvent::M_MTE1>(EVENT_ID2);
}
