// A transfer zeroes `out` and scalar code stores 42 in it: the bug, and its three fixes.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kLine = 16;
constexpr uint32_t kBulk = 16384;

alignas(64) __gm__ float elsewhere[kBulk];

__aicore__ inline GlobalTensor<float> view(__gm__ float* address) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <HardEvent kEvent>
__aicore__ inline void order() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}

__aicore__ inline void flush(__gm__ float* address) {
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(view(address));
}

__aicore__ inline void zero_after_a_long_copy(__gm__ float* out) {
  const LocalTensor<float> zeros(TPosition::VECOUT, 0, kBulk);
  Duplicate(zeros, 0.0f, kBulk);
  order<HardEvent::V_MTE3>();
  DataCopy(view(elsewhere), zeros, kBulk);
  DataCopy(view(out), zeros, kLine);  // @zero
}

// With --sync manual, the 42 reaches GM while the transfer is still queued, and is then buried.
extern "C" __global__ __vector__ void bug(__gm__ float* out) {
  zero_after_a_long_copy(out);
  view(out).SetValue(0, 42);  // @store
  flush(out);
  DataSyncBarrier<MemDsbT::DDR>();
}

// Wait for the transfer, drop any old copy of the line, and only then store and flush.
extern "C" __global__ __vector__ void fix_flush(__gm__ float* out) {
  zero_after_a_long_copy(out);
  order<HardEvent::MTE3_S>();
  flush(out);
  view(out).SetValue(0, 42);
  flush(out);
  DataSyncBarrier<MemDsbT::DDR>();
}

// Use scalar stores only, for the zeros too.
extern "C" __global__ __vector__ void fix_scalar(__gm__ float* out) {
  for (uint32_t i = 0; i < kLine; ++i) view(out).SetValue(i, 0);
  view(out).SetValue(0, 42);
  flush(out);
}

// Build the whole line in UB, and write it with one transfer.
extern "C" __global__ __vector__ void fix_ub(__gm__ float* out) {
  const LocalTensor<float> line(TPosition::VECOUT, 0, kLine);
  Duplicate(line, 0.0f, kLine);
  order<HardEvent::V_S>();
  line.SetValue(0, 42);
  order<HardEvent::S_MTE3>();
  DataCopy(view(out), line, kLine);
}
