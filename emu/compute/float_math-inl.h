// What each f32 kernel makes of one SIMD vector. A source that Highway compiles for each target
// includes this once for each.
#if defined(KILN_FLOAT_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_FLOAT_MATH_INL_H
#undef KILN_FLOAT_MATH_INL_H
#else
#define KILN_FLOAT_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

#include "emu/compute/float_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::emu::vector::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kKernelLanes>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
constexpr uint64_t kLanes = hn::MaxLanes(Floats());

HWY_INLINE Vector load(const std::byte* array, uint64_t index) {
  Vector x;
  std::memcpy(&x.raw, array + index * sizeof(float), kLanes * sizeof(float));
  return x;
}
HWY_INLINE void store(Vector x, std::byte* array, uint64_t index) {
  std::memcpy(array + index * sizeof(float), &x.raw, kLanes * sizeof(float));
}
HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vector nan() { return hn::BitCast(Floats(), hn::Set(Integers(), 0x7fffffff)); }

HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  float lanes[3][kLanes];
  hn::StoreU(a, Floats(), lanes[0]);
  hn::StoreU(b, Floats(), lanes[1]);
  hn::StoreU(c, Floats(), lanes[2]);
  for (uint64_t i = 0; i < kLanes; ++i)
    lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(Floats(), lanes[0]);
#else
  return hn::MulAdd(a, b, c);
#endif
}

HWY_INLINE Vector power_of_two(hn::Vec<Integers> exponent) {
  return hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::Add(exponent, hn::Set(Integers(), 127))));
}

// x = n ln 2 + r, then the Taylor series of e^r. Within 1 ulp.
HWY_INLINE Vector exponential(Vector x) {
  // Lanes that give 0 are computed from 0, since an underflow costs the host a microcode assist.
  const auto vanishes = hn::Lt(x, splat(-104.0F));
  const Vector bounded = hn::IfThenZeroElse(hn::Or(vanishes, hn::IsNaN(x)), hn::Min(x, splat(89)));
  const Vector rounder = splat(0x1.8p23F);
  const Vector shifted = fused(bounded, splat(0x1.715476p0F), rounder);
  const Vector n = hn::Sub(shifted, rounder);
  const Vector r = fused(n, splat(-0x1.7f7d1cp-20F), fused(n, splat(-0x1.62e4p-1F), bounded));
  Vector sum = fused(splat(1.0F / 5040), r, splat(1.0F / 720));
  sum = fused(sum, r, splat(1.0F / 120));
  sum = fused(sum, r, splat(1.0F / 24));
  sum = fused(sum, r, splat(1.0F / 6));
  sum = fused(sum, r, splat(0.5F));
  sum = fused(fused(sum, r, splat(1)), r, splat(1));
  const auto exponent = hn::Sub(hn::BitCast(Integers(), shifted), hn::BitCast(Integers(), rounder));
  const auto half = hn::ShiftRight<1>(exponent);
  const Vector scaled =
      hn::Mul(hn::Mul(sum, power_of_two(half)), power_of_two(hn::Sub(exponent, half)));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::IfThenZeroElse(vanishes, scaled));
}

HWY_INLINE Vector relu(Vector x) { return hn::IfThenZeroElse(hn::Le(x, splat(0)), x); }

HWY_INLINE Vector extreme(Vector a, Vector b, Vector unequal, Vector equal) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), nan(),
                        hn::IfThenElse(hn::Eq(a, b), equal, unequal));
}

HWY_INLINE Vector sum_to_odd(Vector a, Vector b) {
  const Vector sum = hn::Add(a, b);
  const Vector b_part = hn::Sub(sum, a);
  const Vector error = hn::Add(hn::Sub(a, hn::Sub(sum, b_part)), hn::Sub(b, b_part));
  const auto went_outward = hn::ShiftRight<31>(hn::BitCast(Integers(), hn::Xor(sum, error)));
  const auto odd =
      hn::Or(hn::Add(hn::BitCast(Integers(), sum), went_outward), hn::Set(Integers(), 1));
  return hn::IfThenElse(hn::Gt(hn::Abs(error), splat(0)), hn::BitCast(Floats(), odd), sum);
}

// Zero for magnitudes below the limit.
HWY_INLINE Vector flushed(Vector x, Vector limit) {
  return hn::IfThenElse(hn::Lt(hn::Abs(x), limit), hn::And(x, splat(-0.0F)), x);
}

template <Kernel kKernel>
HWY_INLINE Vector formula(Vector a, Vector b, Vector c) {
  if (kKernel == Kernel::abs) return hn::Abs(a);
  if (kKernel == Kernel::neg) return hn::Neg(a);
  if (kKernel == Kernel::relu) return relu(a);
  if (kKernel == Kernel::exp) return exponential(a);
  if (kKernel == Kernel::sqrt) return hn::Sqrt(a);
  if (kKernel == Kernel::rsqrt) return hn::Div(splat(1), hn::Sqrt(a));
  if (kKernel == Kernel::reciprocal) return hn::Div(splat(1), a);
  if (kKernel == Kernel::add) return hn::Add(a, b);
  if (kKernel == Kernel::sub) return hn::Sub(a, b);
  if (kKernel == Kernel::mul) return hn::Mul(a, b);
  if (kKernel == Kernel::div) return hn::Div(a, b);
  if (kKernel == Kernel::max) return extreme(a, b, hn::Max(a, b), hn::And(a, b));
  if (kKernel == Kernel::min) return extreme(a, b, hn::Min(a, b), hn::Or(a, b));
  if (kKernel == Kernel::add_relu) return relu(hn::Add(a, b));
  if (kKernel == Kernel::sub_relu) return relu(hn::Sub(a, b));
  if (kKernel == Kernel::abs_diff) return hn::Abs(hn::Sub(a, b));
  if (kKernel == Kernel::leaky_relu) return hn::IfThenElse(hn::Gt(a, splat(0)), a, hn::Mul(a, b));
  if (kKernel == Kernel::multiply_add) return fused(a, b, c);
  if (kKernel == Kernel::multiply_add_odd) return sum_to_odd(hn::Mul(a, b), c);
  return flushed(a, b);
}

template <Kernel kKernel>
HWY_INLINE Vector evaluate(Vector a, Vector b, Vector c) {
  const Vector x = formula<kKernel>(a, b, c);
  return hn::IfThenElse(hn::IsNaN(x), nan(), x);
}

}  // namespace kiln::emu::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
