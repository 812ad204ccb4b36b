// Small kernels for the tests of the Python package, in one file so that they compile once.
#include "kernel_operator.h"

using namespace AscendC;

#ifndef BIAS
#define BIAS 0
#endif

enum class Mode : uint8_t { plain, negated };

struct Window {
  uint16_t first;
  uint16_t count;
};

struct Tiling {
  Mode mode;
  Window windows[2];
  int32_t step : 4;
  float scale;
};

template <class T>
__aicore__ GlobalTensor<T> view(__gm__ T* data) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(data);
  return tensor;
}

template <HardEvent kEvent>
__aicore__ void order() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

template <class Settings>
__aicore__ void describe(const Settings& tiling, __gm__ float* out) {
  out[0] = tiling.mode == Mode::negated ? -tiling.scale : tiling.scale;
  out[1] = tiling.windows[1].first + 100 * tiling.windows[1].count;
  out[2] = tiling.step;
}

__global__ __vector__ void by_value(Tiling tiling, __gm__ float* out) { describe(tiling, out); }

__global__ __vector__ void by_address(GM_ADDR tiling, __gm__ float* out) {
  describe(*reinterpret_cast<__gm__ Tiling*>(tiling), out);
}

__global__ __vector__ void scalars(__gm__ float* out, int8_t small, uint32_t count, float real,
                                   bool flag, GM_ADDR optional) {
  out[0] = small + BIAS;
  out[1] = count;
  out[2] = flag ? real : 0;
  out[3] = optional == nullptr;
  printf("count is %u\n", count);
}

// One element at a time, so that the result shows whether `from` and `to` overlap.
__global__ __vector__ void increment(__gm__ int32_t* from, __gm__ int32_t* to, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) to[i] = from[i] + 1;
}

__global__ __vector__ void follow(__gm__ uint64_t* table, __gm__ int32_t* out) {
  *out = *reinterpret_cast<__gm__ int32_t*>(table[0]);
}

// 64 elements.
__global__ __vector__ void add_bf16(__gm__ bfloat16_t* x, __gm__ bfloat16_t* y,
                                    __gm__ bfloat16_t* z) {
  const LocalTensor<bfloat16_t> narrow(TPosition::VECIN, 0, 128);
  const LocalTensor<float> wide(TPosition::VECCALC, 256, 128);
  DataCopy(narrow, view(x), 64);
  DataCopy(narrow[64], view(y), 64);
  order<HardEvent::MTE2_V>();
  Cast(wide, narrow, RoundMode::CAST_NONE, 128);
  Add(wide, wide, wide[64], 64);
  Cast(narrow, wide, RoundMode::CAST_RINT, 64);
  order<HardEvent::V_MTE3>();
  DataCopy(view(z), narrow, 64);
}

// 128 bytes.
__global__ __vector__ void copy(GM_ADDR from, GM_ADDR to, bool ordered) {
  const LocalTensor<uint8_t> bytes(TPosition::VECIN, 0, 128);
  DataCopy(bytes, view(from), 128);  // @load
  if (ordered) order<HardEvent::MTE2_MTE3>();
  DataCopy(view(to), bytes, 128);  // @store
}

__global__ __vector__ void hang(GM_ADDR) { WaitFlag<HardEvent::MTE2_V>(0); }

__global__ __vector__ void count_up(__gm__ uint64_t* total, uint64_t rounds) {
  uint64_t state = 1;
  for (uint64_t i = 0; i < rounds; ++i) state = state * 6364136223846793005U + i;
  *total = state;
}
