// Intrinsics that only the vendor's libraries call.
#include "helpers.h"

using namespace AscendC;

// y = 2 * |x| + x, with the strides and repeats packed into words.
__global__ __vector__ void packed(GM_ADDR x, GM_ADDR y) {
  constexpr uint64_t kTwoRepeats = uint64_t{2} << 56;
  constexpr uint64_t kOneWalk = kTwoRepeats | 0x00800800010001;
  constexpr uint64_t kTwoWalks = kTwoRepeats | 0x080808010101;
  TPipe pipe;
  const auto in = (__ubuf__ float*)load<float>(pipe, x, 128).GetPhyAddr();
  const LocalTensor<float> result = take<float>(pipe, 128);
  const auto out = (__ubuf__ float*)result.GetPhyAddr();
  vabs(out, in, kOneWalk);
  pipe_barrier(PIPE_V);
  vmuls(out, out, 2.0f, kOneWalk);
  pipe_barrier(PIPE_V);
  vadd(out, out, in, kTwoWalks);
  store(y, result, 128);
}

// Every fourth of 128 words, from two repeats that share their bits.
__global__ __vector__ void squeeze(GM_ADDR x, GM_ADDR y) {
  TPipe pipe;
  const LocalTensor<uint32_t> in = load<uint32_t>(pipe, x, 128);
  const LocalTensor<uint32_t> bits = take<uint32_t>(pipe, 8);
  const LocalTensor<uint32_t> out = take<uint32_t>(pipe, 32);
  Duplicate(bits, 0x11111111, 8);
  pipe_barrier(PIPE_V);
  const auto at = [](const auto& tensor) { return (__ubuf__ uint32_t*)tensor.GetPhyAddr(); };
  vreduce(at(out), at(in), at(bits), 2, 1, 1, 1, 8, 8, 0);
  store(y, out, 32);
}

// Five rows of results for 8 values.
__global__ __vector__ void roundings(__gm__ float* x, __gm__ float* y) {
  for (int i = 0; i < 8; ++i) {
    y[i] = conv_f322s32r(x[i]);
    y[8 + i] = conv_f322s32a(x[i]);
    y[16 + i] = conv_f322s32f(x[i]);
    y[24 + i] = conv_f322s32c(x[i]);
    y[32 + i] = conv_f322f16o(x[i]);
  }
}

// A 2 x 2 crop of a 4 x 4 RGB image, with red and blue swapped and 1, 2 and 3 taken off.
__global__ __cube__ void image(GM_ADDR x, GM_ADDR y) {
  constexpr uint64_t kRgb = uint64_t{4} << 19, kSwap = 1 << 16;
  constexpr uint64_t kOne = 0x3c00;
  set_aipp_spr_0((uint64_t)x);
  set_aipp_spr_5(1 | 2 << 16 | uint64_t{3} << 32);
  set_aipp_spr_7(kOne | kOne << 16 | kOne << 32);
  set_aipp_spr_9(kRgb | kSwap);
  load_image_to_cbuf((__cbuf__ half*)0, 1, 1, 2, 1, 3, 0, 0, 0, 0, 0);
  order<HardEvent::MTE2_MTE3>();
  copy_cbuf_to_gm(y, (__cbuf__ void*)0, 0, 1, 4, 0, 0);
}

__global__ __vector__ void lacking(GM_ADDR, __gm__ int64_t* y) {
  *y = get_status();  // @lacking
}
