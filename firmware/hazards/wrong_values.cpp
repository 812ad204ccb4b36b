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
