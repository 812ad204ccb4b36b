// SIMT and SIMD in one kernel. Threads gather values from GM and count them into bins in UB; a
// vector function scales the bins; threads scatter them to GM. RACY counts without atomics.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;

constexpr uint32_t kBins = 64;
constexpr uint32_t kThreads = 256;

__simt_vf__ __launch_bounds__(kThreads) inline void Count(__ubuf__ float* bins,
                                                          __gm__ uint8_t* values,
                                                          __gm__ uint32_t* picks, uint32_t count) {
  if (threadIdx.x < kBins) bins[threadIdx.x] = 0;
  asc_syncthreads();
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
    const uint32_t bin = values[picks[i]];  // @gather
#ifdef RACY
    bins[bin] += 1;  // @count
#else
    asc_atomic_add(&bins[bin], 1.0f);
#endif
  }
}

__simd_vf__ inline void Scale(__ubuf__ float* bins, float factor) {
  Reg::RegTensor<float> shares;
  Reg::MaskReg all = Reg::CreateMask<float>();
  Reg::LoadAlign(shares, bins);
  Reg::Muls(shares, shares, factor, all);
  Reg::StoreAlign(bins, shares, all);
}

// Each warp is a row of 32 bins, and writes its running sums as a column.
__simt_vf__ inline void Accumulate(__gm__ float* out, __ubuf__ float* bins) {
  float sum = bins[threadIdx.y * blockDim.x + threadIdx.x];
  for (uint32_t distance = 1; distance < warpSize; distance *= 2) {
    const float below = asc_shfl_up(sum, distance);
    if (threadIdx.x >= distance) sum += below;
  }
  out[threadIdx.x * blockDim.y + threadIdx.y] = sum;
}

extern "C" __global__ __vector__ void histogram(__gm__ uint8_t* values, __gm__ uint32_t* picks,
                                                __gm__ float* out, uint32_t count) {
  LocalMemAllocator<Hardware::UB> ub;
  const auto bins = (__ubuf__ float*)ub.Alloc<TPosition::VECCALC, float>(kBins).GetPhyAddr();
  asc_vf_call<Count>(dim3(kThreads), bins, values, picks, count);
  asc_vf_call<Scale>(bins, 1.0f / count);
  asc_vf_call<Accumulate>(dim3(warpSize, kBins / warpSize), out, bins);
}
