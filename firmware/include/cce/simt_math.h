// A thread's conversions, and the mathematics that the chip has instructions for.
#pragma once

#include "cce/registers_tags.h"
#include "cce/simt_types.h"
#include "cce/system.h"

namespace kiln::simt {

// In the order of the keywords of `simt.math`.
enum class Math { exp, ln, pow, multiply_add, max, min };

template <class T>
inline constexpr bool kIsFloat =
    type_of<T> == Type::f32 || type_of<T> == Type::f16 || type_of<T> == Type::bf16;
template <class T>
using IfFloat = std::enable_if_t<kIsFloat<T>, T>;

template <class T>
KILN_INLINE T math(Math operation, T a, T b = {}, T c = {}) {
  return from_raw<T>(__kiln_simt_math<type_of<T>>(operation, a, b, c));
}
template <class T>
KILN_INLINE Vector2<T> math(Math operation, Vector2<T> a, Vector2<T> b = {}, Vector2<T> c = {}) {
  return {math(operation, a.x, b.x, c.x), math(operation, a.y, b.y, c.y)};
}

template <class To, class From>
KILN_INLINE To convert(From value, reg::ROUND rounding, bool saturate) {
  return from_raw<To>(__kiln_simt_cast<type_of<To>, type_of<From>>(value, rounding, saturate));
}

}  // namespace kiln::simt

// A conversion to the same float type rounds to a whole number.
#define KILN_CONVERSION_OF(To)                                                               \
  template <kiln::reg::ROUND kRounding, kiln::reg::RoundingSaturation kSaturate, class From> \
  KILN_INLINE To __cvt_##To(From value) {                                                    \
    return kiln::simt::convert<To>(value, kRounding, bool(kSaturate));                       \
  }
#define KILN_PAIR_CONVERSION_OF(Pair)                                                        \
  template <kiln::reg::ROUND kRounding, kiln::reg::RoundingSaturation kSaturate, class From> \
  KILN_INLINE Pair __cvt_##Pair(kiln::simt::Vector2<From> pair) {                            \
    using To = decltype(Pair::x);                                                            \
    return {kiln::simt::convert<To>(pair.x, kRounding, bool(kSaturate)),                     \
            kiln::simt::convert<To>(pair.y, kRounding, bool(kSaturate))};                    \
  }
KILN_CONVERSION_OF(float)
KILN_CONVERSION_OF(half)
KILN_CONVERSION_OF(bfloat16_t)
KILN_CONVERSION_OF(int32_t)
KILN_CONVERSION_OF(uint32_t)
KILN_CONVERSION_OF(int64_t)
KILN_CONVERSION_OF(uint64_t)
KILN_PAIR_CONVERSION_OF(float2)
KILN_PAIR_CONVERSION_OF(half2)
KILN_PAIR_CONVERSION_OF(bfloat16x2_t)
KILN_PAIR_CONVERSION_OF(float8_e4m3x2_t)
KILN_PAIR_CONVERSION_OF(float8_e5m2x2_t)
KILN_PAIR_CONVERSION_OF(hifloat8x2_t)
#undef KILN_CONVERSION_OF
#undef KILN_PAIR_CONVERSION_OF

// <math.h> declares the float forms too, and the host has its own.
#ifdef __CCE_AICORE__
#define KILN_LIBM extern "C" KILN_INLINE float

KILN_LIBM __expf(float x) noexcept { return kiln::simt::math(kiln::simt::Math::exp, x); }
KILN_LIBM __logf(float x) noexcept { return kiln::simt::math(kiln::simt::Math::ln, x); }
KILN_LIBM __powf(float x, float y) noexcept {
  return kiln::simt::math(kiln::simt::Math::pow, x, y);
}
KILN_LIBM __fmaxf(float x, float y) noexcept { return __builtin_elementwise_max(x, y); }
KILN_LIBM __fminf(float x, float y) noexcept { return __builtin_elementwise_min(x, y); }

#define KILN_EXACT_IN_FLOAT(name, builtin)                               \
  KILN_LIBM name(float x) noexcept { return builtin(x); }                \
  template <class T>                                                     \
  KILN_INLINE kiln::simt::IfFloat<T> name(T x) {                         \
    return T(builtin(float(x)));                                         \
  }                                                                      \
  template <class T>                                                     \
  KILN_INLINE kiln::simt::Vector2<T> name(kiln::simt::Vector2<T> pair) { \
    return {name(pair.x), name(pair.y)};                                 \
  }
KILN_EXACT_IN_FLOAT(__sqrtf, __builtin_elementwise_sqrt)
KILN_EXACT_IN_FLOAT(__fabsf, __builtin_elementwise_abs)
KILN_EXACT_IN_FLOAT(__floorf, __builtin_elementwise_floor)
KILN_EXACT_IN_FLOAT(__ceilf, __builtin_elementwise_ceil)
KILN_EXACT_IN_FLOAT(__rintf, __builtin_elementwise_roundeven)
KILN_EXACT_IN_FLOAT(__roundf, __builtin_elementwise_round)
#undef KILN_EXACT_IN_FLOAT
#undef KILN_LIBM

#define KILN_FUNCTION_OF_ONE(name, operation)                \
  template <class T>                                         \
  KILN_INLINE T name(T x) {                                  \
    return kiln::simt::math(kiln::simt::Math::operation, x); \
  }
KILN_FUNCTION_OF_ONE(__expf, exp)
KILN_FUNCTION_OF_ONE(__exp, exp)
KILN_FUNCTION_OF_ONE(__logf, ln)
KILN_FUNCTION_OF_ONE(__log, ln)
#undef KILN_FUNCTION_OF_ONE

template <class T>
KILN_INLINE T __fma(T x, T y, T z) {
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_elementwise_fma(x, y, z);
  } else {
    return kiln::simt::math(kiln::simt::Math::multiply_add, x, y, z);
  }
}
template <class T>
KILN_INLINE T __max(T x, T y) {
  return kiln::simt::math(kiln::simt::Math::max, x, y);
}
template <class T>
KILN_INLINE T __min(T x, T y) {
  return kiln::simt::math(kiln::simt::Math::min, x, y);
}

template <class T, class = kiln::simt::IfFloat<T>>
KILN_INLINE bool __isnan(T x) {
  return __builtin_isnan(float(x));
}
template <class T, class = kiln::simt::IfFloat<T>>
KILN_INLINE bool __isinf(T x) {
  return __builtin_isinf(float(x));
}
template <class T, class = kiln::simt::IfFloat<T>>
KILN_INLINE bool __isfinite(T x) {
  return __builtin_isfinite(float(x));
}
KILN_INLINE int signbitf(float x) { return __builtin_bit_cast(uint32_t, x) >> 31; }
#endif
