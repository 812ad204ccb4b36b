#include "emu/compute/float_kernels.h"

#include <cmath>
#include <cstring>

#include "isa/numbers/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emu/compute/float_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::emu::vector::HWY_NAMESPACE {
namespace {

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

void kernel_loop(Kernel kernel, std::byte* out, const std::byte* first, const std::byte* second,
                 const std::byte* third, uint64_t count) {
#define KILN_KERNEL(name, expression)                        \
  case Kernel::name:                                         \
    for (uint64_t i = 0; i < count; i += kLanes) {           \
      const Vector a = load(first, i);                       \
      [[maybe_unused]] const Vector b = load(second, i);     \
      [[maybe_unused]] const Vector c = load(third, i);      \
      const Vector x = expression;                           \
      store(hn::IfThenElse(hn::IsNaN(x), nan(), x), out, i); \
    }                                                        \
    return;
  switch (kernel) {
    KILN_KERNEL(abs, hn::Abs(a))
    KILN_KERNEL(neg, hn::Neg(a))
    KILN_KERNEL(relu, relu(a))
    KILN_KERNEL(exp, exponential(a))
    KILN_KERNEL(sqrt, hn::Sqrt(a))
    KILN_KERNEL(rsqrt, hn::Div(splat(1), hn::Sqrt(a)))
    KILN_KERNEL(reciprocal, hn::Div(splat(1), a))
    KILN_KERNEL(add, hn::Add(a, b))
    KILN_KERNEL(sub, hn::Sub(a, b))
    KILN_KERNEL(mul, hn::Mul(a, b))
    KILN_KERNEL(div, hn::Div(a, b))
    KILN_KERNEL(max, extreme(a, b, hn::Max(a, b), hn::And(a, b)))
    KILN_KERNEL(min, extreme(a, b, hn::Min(a, b), hn::Or(a, b)))
    KILN_KERNEL(add_relu, relu(hn::Add(a, b)))
    KILN_KERNEL(sub_relu, relu(hn::Sub(a, b)))
    KILN_KERNEL(abs_diff, hn::Abs(hn::Sub(a, b)))
    KILN_KERNEL(leaky_relu, hn::IfThenElse(hn::Gt(a, splat(0)), a, hn::Mul(a, b)))
    KILN_KERNEL(multiply_add, fused(a, b, c))
    KILN_KERNEL(multiply_add_odd, sum_to_odd(hn::Mul(a, b), c))
    KILN_KERNEL(flush, hn::IfThenElse(hn::Lt(hn::Abs(a), b), hn::And(a, splat(-0.0F)), a))
  }
#undef KILN_KERNEL
}

void compare_loop(Comparison comparison, std::byte* mask, const std::byte* first,
                  const std::byte* second, uint64_t count) {
  const bool swapped = comparison == Comparison::gt || comparison == Comparison::ge;
  const bool equality = comparison == Comparison::eq || comparison == Comparison::ne;
  const bool strict = comparison == Comparison::lt || comparison == Comparison::gt;
  for (uint64_t start = 0; start < count; start += kKernelLanes) {
    uint64_t bits = 0;
    for (uint64_t i = 0; i < kKernelLanes; i += kLanes) {
      const Vector a = load(swapped ? second : first, start + i);
      const Vector b = load(swapped ? first : second, start + i);
      uint8_t part[8] = {};
      hn::StoreMaskBits(Floats(),
                        equality ? hn::Eq(a, b)
                        : strict ? hn::Lt(a, b)
                                 : hn::Le(a, b),
                        part);
      bits |= (part[0] | uint64_t{part[1]} << 8) << i;
    }
    if (comparison == Comparison::ne) bits = ~bits;
    std::memcpy(mask + start / 8, &bits, kKernelLanes / 8);
  }
}

// Gives the number of pairs done.
uint64_t split_word_pairs([[maybe_unused]] std::byte* even, [[maybe_unused]] std::byte* odd,
                          [[maybe_unused]] const std::byte* in, [[maybe_unused]] uint64_t pairs) {
  uint64_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + kLanes <= pairs; i += kLanes) {
    const Vector low = load(in, 2 * i);
    const Vector high = load(in, 2 * i + kLanes);
    store(hn::ConcatEven(Floats(), high, low), even, i);
    store(hn::ConcatOdd(Floats(), high, low), odd, i);
  }
#endif
  return i;
}

}  // namespace
}  // namespace kiln::emu::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::emu::vector {

HWY_EXPORT(kernel_loop);
HWY_EXPORT(compare_loop);
HWY_EXPORT(split_word_pairs);

void run_kernel(Kernel kernel, std::byte* out, const std::byte* a, const std::byte* b,
                const std::byte* c, uint64_t count) {
  HWY_DYNAMIC_DISPATCH(kernel_loop)(kernel, out, a, b, c, count);
}

void compare_floats(Comparison comparison, std::byte* mask, const std::byte* a, const std::byte* b,
                    uint64_t count) {
  HWY_DYNAMIC_DISPATCH(compare_loop)(comparison, mask, a, b, count);
}

void split_pairs(uint64_t element_bytes, std::byte* even, std::byte* odd, const std::byte* in,
                 uint64_t pairs) {
  const auto split_from = [&]<class Word>(uint64_t first, Word) {
    for (uint64_t i = first; i < pairs; ++i) {
      std::memmove(odd + i * sizeof(Word), in + (2 * i + 1) * sizeof(Word), sizeof(Word));
      std::memmove(even + i * sizeof(Word), in + 2 * i * sizeof(Word), sizeof(Word));
    }
  };
  switch (element_bytes) {
    case 1:
      return split_from(0, uint8_t{});
    case 2:
      return split_from(0, uint16_t{});
    case 4:
      return split_from(HWY_DYNAMIC_DISPATCH(split_word_pairs)(even, odd, in, pairs), uint32_t{});
    default:
      return split_from(0, uint64_t{});
  }
}

}  // namespace kiln::emu::vector
#endif
