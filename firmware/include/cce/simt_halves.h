// Arithmetic and comparisons on half, bfloat16_t and pairs of them. The vendor's headers declare
// each as a static function, so these cannot be templates.
#pragma once

#include "cce/simt_math.h"

#define KILN_STATIC static KILN_INLINE
#define KILN_MATH(operation, ...) kiln::simt::math(kiln::simt::Math::operation, __VA_ARGS__)

#define KILN_HALF_OPERATOR(T, Pair, name, op)          \
  KILN_STATIC T __h##name(T x, T y) { return x op y; } \
  KILN_STATIC Pair __h##name##x2(Pair x, Pair y) { return x op y; }

// Of one pair of elements; of both; of each, as 1.0 or 0.0; and of each, as 16 bits.
#define KILN_HALF_TEST(T, Pair, name, test)                                   \
  KILN_STATIC bool __h##name(T x, T y) { return test; }                       \
  KILN_STATIC bool __hb##name##x2(Pair x, Pair y) {                           \
    return __h##name(x.x, y.x) && __h##name(x.y, y.y);                        \
  }                                                                           \
  KILN_STATIC Pair __h##name##x2(Pair x, Pair y) {                            \
    return {T(__h##name(x.x, y.x)), T(__h##name(x.y, y.y))};                  \
  }                                                                           \
  KILN_STATIC unsigned __h##name##x2_mask(Pair x, Pair y) {                   \
    return __h##name(x.x, y.x) * 0xffffU | __h##name(x.y, y.y) * 0xffff0000U; \
  }
// A name that ends in u also holds for NaN.
#define KILN_HALF_COMPARISON(T, Pair, name, test) \
  KILN_HALF_TEST(T, Pair, name, test)             \
  KILN_HALF_TEST(T, Pair, name##u, (test) || x != x || y != y)

#define KILN_HALF_EXTREME(T, Pair, name)                                           \
  KILN_STATIC T __h##name##_nan(T x, T y) { return KILN_MATH(name, x, y); }        \
  KILN_STATIC Pair __h##name##x2(Pair x, Pair y) { return KILN_MATH(name, x, y); } \
  KILN_STATIC Pair __h##name##x2_nan(Pair x, Pair y) { return KILN_MATH(name, x, y); }

#define KILN_HALF_FUNCTIONS(T, Pair)                                                             \
  KILN_HALF_OPERATOR(T, Pair, add, +)                                                            \
  KILN_HALF_OPERATOR(T, Pair, sub, -)                                                            \
  KILN_HALF_OPERATOR(T, Pair, mul, *)                                                            \
  KILN_HALF_OPERATOR(T, Pair, div, /)                                                            \
  KILN_HALF_COMPARISON(T, Pair, eq, x == y)                                                      \
  KILN_HALF_COMPARISON(T, Pair, ne, x < y || y < x)                                              \
  KILN_HALF_COMPARISON(T, Pair, lt, x < y)                                                       \
  KILN_HALF_COMPARISON(T, Pair, le, x <= y)                                                      \
  KILN_HALF_COMPARISON(T, Pair, gt, x > y)                                                       \
  KILN_HALF_COMPARISON(T, Pair, ge, x >= y)                                                      \
  KILN_HALF_EXTREME(T, Pair, max)                                                                \
  KILN_HALF_EXTREME(T, Pair, min)                                                                \
  KILN_STATIC T __hneg(T x) { return -x; }                                                       \
  KILN_STATIC Pair __hnegx2(Pair x) { return {__hneg(x.x), __hneg(x.y)}; }                       \
  KILN_STATIC Pair __habsx2(Pair x) {                                                            \
    return __builtin_bit_cast(Pair, __builtin_bit_cast(uint32_t, x) & 0x7fff7fff);               \
  }                                                                                              \
  KILN_STATIC Pair __isnanx2(Pair x) { return __hneux2(x, x); }                                  \
  KILN_STATIC Pair __hfmax2(Pair x, Pair y, Pair z) { return KILN_MATH(multiply_add, x, y, z); } \
  KILN_STATIC T __hfma_relu(T x, T y, T z) {                                                     \
    return __hmax_nan(KILN_MATH(multiply_add, x, y, z), T(0));                                   \
  }                                                                                              \
  KILN_STATIC Pair __hfmax2_relu(Pair x, Pair y, Pair z) {                                       \
    return __hmaxx2_nan(__hfmax2(x, y, z), Pair{});                                              \
  }                                                                                              \
  KILN_STATIC Pair __hcmadd(Pair x, Pair y, Pair z) {                                            \
    return __hfmax2(Pair{__hneg(x.y), x.y}, Pair{y.y, y.x}, __hfmax2(Pair{x.x, x.x}, y, z));     \
  }

#ifdef __CCE_AICORE__
KILN_HALF_FUNCTIONS(half, half2)
KILN_HALF_FUNCTIONS(bfloat16_t, bfloat16x2_t)
#endif

#undef KILN_HALF_FUNCTIONS
#undef KILN_HALF_EXTREME
#undef KILN_HALF_COMPARISON
#undef KILN_HALF_TEST
#undef KILN_HALF_OPERATOR
#undef KILN_MATH
#undef KILN_STATIC
