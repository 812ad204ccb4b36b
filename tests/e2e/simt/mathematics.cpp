// Each thread fills one column of results from its own two numbers.
#include <cmath>

#include "simt_api/asc_simt.h"

using kiln::reg::ROUND;
constexpr auto kSaturate = kiln::reg::RoundingSaturation::RS_ENABLE_VALUE;
constexpr auto kKeep = kiln::reg::RoundingSaturation::RS_DISABLE_VALUE;
constexpr unsigned kThreads = 64;

__simt_vf__ void columns(__gm__ float2* pairs, __gm__ float* reals, __gm__ int64_t* wholes,
                         __gm__ half2* total) {
  reals += threadIdx.x;
  wholes += threadIdx.x;
  const auto real = [&](float value) { *reals = value, reals += kThreads; };
  const auto whole = [&](int64_t value) { *wholes = value, wholes += kThreads; };
  const auto [x, y] = __ldg(pairs + threadIdx.x);

  real(expf(x));
  real(logf(fabsf(x)));
  real(powf(fabsf(x), y));
  real(__cvt_float<ROUND::C, kKeep>(x));
  real(__cvt_half<ROUND::R, kSaturate>(x * 1e5F));
  real(__saturatef(x));

  const half2 halves = __cvt_half2<ROUND::R, kKeep>(float2{x, y});
  const half2 below = __shfl_up(halves, 1, 8);
  real(__hfmax2(halves, below, halves).y);
  real(__hmaxx2(halves, below).x);
  real(__hcmadd(halves, half2{0, 1}, half2{}).x);
  __atomic_add(total, half2{1, 2});

  const auto bits = static_cast<int>(__float_as_uint(x));
  whole(__cvt_int32_t<ROUND::F, kSaturate>(x * 2e9F));
  whole(__hltx2_mask(halves, below));
  whole(__popc(bits));
  whole(__clz(threadIdx.x + 0));
  whole(__byte_perm(bits, 0, 0x4403));
  whole(__mul24(bits, -3));
  whole(__rhadd(bits, bits / 2));
  whole(__ballot(x > 0) & lanemask_lt());
  if (threadIdx.x == 3) cce::printf("%s %d has %.3f\n", "thread", 3, x);
}

extern "C" __global__ __vector__ void k(__gm__ float2* pairs, __gm__ float* reals,
                                        __gm__ int64_t* wholes, __gm__ half2* total) {
  asc_vf_call<columns>(dim3(kThreads), pairs, reals, wholes, total);
}
