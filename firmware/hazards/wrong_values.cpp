// Values that go wrong on their way to an instruction. In each kernel, `wrong` picks the mistake.
#include "kernel_operator.h"
using namespace AscendC;

namespace {

__aicore__ inline GlobalTensor<float> floats(GM_ADDR address) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer((__gm__ float*)address);
  return tensor;
}

__aicore__ inline void store(GM_ADDR y, const LocalTensor<float>& tile) {
  PipeBarrier<PIPE_ALL>();
  DataCopy(floats(y), tile, 64);
}

}  // namespace

extern "C" __global__ __vector__ void repeats(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 260 * 64);
  const uint8_t times = 255 + 5 * wrong;   // @cut
  Duplicate(tile, 1.0f, 64, times, 1, 8);  // @use
  store(y, tile);
}

extern "C" __global__ __vector__ void gap(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  Duplicate(tile, 1.0f, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopyParams halves{2, 4, 0, 0};
  halves.dstStride = static_cast<uint16_t>(65536 * wrong);  // @cut
  DataCopy(floats(y), tile, halves);                        // @use
}

// Nothing here is wrong, though every conversion loses bits.
extern "C" __global__ __vector__ void on_purpose(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> table(TPosition::VECCALC, 0, 256 * 64);
  uint8_t hash = 200;
  for (uint32_t i = 0; i < 9 + wrong; ++i) hash = hash * 31 + i;
  const uint16_t wrapped = 65536 + 1 + 2 * wrong;
  Duplicate(table[hash * 64], 1.0f, 64, (257 + wrong) & 0xff, 1, 8);
  PipeBarrier<PIPE_V>();
  Duplicate(table[hash * 64], 1.0f, 64, wrapped % 2, 1, 8);
  store(y, table[hash * 64]);
}

extern "C" __global__ __vector__ void slice(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> small, neighbour;
  pipe.InitBuffer(small, 512);
  pipe.InitBuffer(neighbour, 2048);
  const LocalTensor<float> part = small.Get<float>()[64 + 192 * wrong];  // @cut
  Duplicate(part, 1.0f, 64);                                             // @use
  store(y, part);
}

extern "C" __global__ __vector__ void one_address(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> x(TPosition::VECCALC, 0, 64), sum(TPosition::VECCALC, 256, 64);
  const LocalTensor<float> first(TPosition::VECCALC, 512, 64);
  const LocalTensor<float> second(TPosition::VECCALC, wrong != 0 ? 512 : 768, 64);
  Duplicate(x, 1.0f, 64);
  Muls(first, x, 0.25f, 64);   // @cut
  Muls(second, x, 0.75f, 64);  // @use
  Abs(sum, second, 64);
  Add(sum, sum, first, 64);
  store(y, sum);
}

extern "C" __global__ __vector__ void negative_gap(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  Duplicate(tile, 1.0f, 64);
  PipeBarrier<PIPE_ALL>();
  const int16_t step = -1 - static_cast<int32_t>(wrong);       // meant to be negative
  const uint16_t gap = 0 - wrong;                              // @negative
  DataCopy(floats(y), tile, {1, uint16_t(9 + step), gap, 0});  // @negative_use
}

extern "C" __global__ __vector__ void constant(GM_ADDR y, uint32_t wrong) {
  constexpr uint32_t kRepeats = 257;
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 64 * kRepeats);
  Duplicate(tile, 1.0f, 64);
  if (wrong != 0) Duplicate(tile, 1.0f, 64, kRepeats, 1, 8);  // @constant
  store(y, tile);
}

extern "C" __global__ __vector__ void wide_argument(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> ones(TPosition::VECCALC, 0, 64), sums(TPosition::VECCALC, 256, 320);
  Duplicate(ones, 1.0f, 64);
  WholeReduceMax(sums, ones, 64, 64 + 256 * wrong, 1, 1, 0,  // @wide_argument
                 ReduceOrder::ORDER_ONLY_VALUE);
  store(y, sums);
}

namespace {

struct Rows {
  __aicore__ void choose(uint32_t row, uint32_t pitch) {
    offset = row * pitch;  // @product
  }
  __aicore__ void fill(GM_ADDR y) const {
    const LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    Duplicate(tile, 1.0f, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(floats(y)[offset], tile, 64);  // @offset
  }

  uint32_t offset = 0;
};

}  // namespace

extern "C" __global__ __vector__ void wrapped_offset(GM_ADDR y, uint32_t wrong) {
  Rows rows;
  rows.choose(65536 * wrong, 65535 + wrong);
  rows.fill(y);
}

extern "C" __global__ __vector__ void element(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> small, neighbour;
  pipe.InitBuffer(small, 256);
  pipe.InitBuffer(neighbour, 256);
  Duplicate(small.Get<float>(), 1.0f, 64);
  small.Get<float>().SetValue(63 + wrong, 1.0f);  // @element
  store(y, small.Get<float>());
}

extern "C" __global__ __vector__ void null_pointer(GM_ADDR y, uint32_t wrong) {
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  __gm__ float* optional = wrong != 0 ? nullptr : (__gm__ float*)y;
  Duplicate(tile, 1.0f, 64);
  PipeBarrier<PIPE_ALL>();
  if (optional[2] != 7.0f) store(y, tile);  // @null_pointer
}

extern "C" __global__ __vector__ void scalar_half(GM_ADDR y, uint32_t wrong) {
  const half given = static_cast<float>(wrong);
  const half sum = wrong != 0 ? given * given : half(1.0f + float(given));  // @scalar_half
  const LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  Duplicate(tile, float(sum), 64);
  store(y, tile);
}
