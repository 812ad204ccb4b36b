// Scalar code stores 1..8 to GM and a transfer reads them: the bug, and its three fixes.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kCount = 8;

alignas(64) __gm__ float scratch[16];

__aicore__ inline GlobalTensor<float> view(__gm__ float* address) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(address, kCount);
  return tensor;
}

template <HardEvent kEvent>
__aicore__ inline void order() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}

template <class Tensor>
__aicore__ inline void count_up(Tensor tensor) {
  for (uint32_t i = 0; i < kCount; ++i) tensor.SetValue(i, i + 1.0f);  // @store
}

__aicore__ inline void copy_scratch_to(__gm__ float* out) {
  const LocalTensor<float> values(TPosition::VECIN, 0, kCount);
  order<HardEvent::S_MTE2>();
  DataCopy(values, view(scratch), kCount);  // @copy
  order<HardEvent::MTE2_MTE3>();
  DataCopy(view(out), values, kCount);
}

// The stores are still in the DataCache. The flag orders the two, but moves no data.
extern "C" __global__ __vector__ void bug(__gm__ float* out) {
  count_up(view(scratch));
  copy_scratch_to(out);
}

// Write the line back, and wait until it has arrived.
extern "C" __global__ __vector__ void fix_flush(__gm__ float* out) {
  count_up(view(scratch));
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(view(scratch));
  DataSyncBarrier<MemDsbT::DDR>();
  copy_scratch_to(out);
}

// Use scalar accesses only. A core always sees its own DataCache.
extern "C" __global__ __vector__ void fix_scalar(__gm__ float* out) {
  count_up(view(scratch));
  for (uint32_t i = 0; i < kCount; ++i) out[i] = scratch[i];
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(view(out));
}

// Stay in UB, which has no cache in front of it.
extern "C" __global__ __vector__ void fix_ub(__gm__ float* out) {
  const LocalTensor<float> values(TPosition::VECOUT, 0, kCount);
  count_up(values);
  order<HardEvent::S_MTE3>();
  DataCopy(view(out), values, kCount);
}
