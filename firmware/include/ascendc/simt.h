// AscendC::Simt.
#pragma once

#if KILN_ARCH == 3510
#include "cce/simt.h"

namespace AscendC::Simt {

using Dim3 = cce::dim3;

template <auto kFunction, class... Arguments>
KILN_INLINE void VF_CALL(Dim3 threads, Arguments... arguments) {
  cce::async_invoke<kFunction>(threads, arguments...);
}

template <int32_t kAxis = 0>
KILN_INLINE uint32_t GetThreadIdx() {
  return kiln::simt::Coordinate<3 + kAxis>();
}
template <int32_t kAxis = 0>
KILN_INLINE uint32_t GetThreadNum() {
  return kiln::simt::Coordinate<6 + kAxis>();
}
KILN_INLINE uint32_t GetBlockIdx() { return blockIdx.x; }
KILN_INLINE uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }

KILN_INLINE void ThreadBarrier() { __kiln_simt_barrier(); }
KILN_INLINE void ThreadFence() { __kiln_simt_fence(); }

KILN_SIMT_ATOMIC(AtomicAdd, add)
KILN_SIMT_ATOMIC(AtomicSub, sub)
KILN_SIMT_ATOMIC(AtomicMin, min)
KILN_SIMT_ATOMIC(AtomicMax, max)
KILN_SIMT_ATOMIC(AtomicAnd, bit_and)
KILN_SIMT_ATOMIC(AtomicOr, bit_or)
KILN_SIMT_ATOMIC(AtomicXor, bit_xor)
KILN_SIMT_ATOMIC(AtomicExch, exchange)
KILN_SIMT_ATOMIC(AtomicInc, inc)
KILN_SIMT_ATOMIC(AtomicDec, dec)
KILN_SIMT_CAS(AtomicCas)

KILN_SIMT_SHUFFLE(WarpShflSync, shuffle)
KILN_SIMT_SHUFFLE(WarpShflUpSync, up)
KILN_SIMT_SHUFFLE(WarpShflDownSync, down)
KILN_SIMT_SHUFFLE(WarpShflXorSync, butterfly)
KILN_SIMT_REDUCE(WarpReduceAddSync, sum)
KILN_SIMT_REDUCE(WarpReduceMinSync, min)
KILN_SIMT_REDUCE(WarpReduceMaxSync, max)
KILN_SIMT_VOTE(WarpAllSync, all)
KILN_SIMT_VOTE(WarpAnySync, any)
KILN_SIMT_VOTE(WarpBallotSync, ballot)

KILN_INLINE uint32_t WarpActiveMask(uint32_t site = kiln::simt::here()) {
  return WarpBallotSync(1, site);
}

}  // namespace AscendC::Simt
#endif
