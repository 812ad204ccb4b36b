// A thread's integer functions. The vendor's headers declare each as a static function, so these
// cannot be templates.
#pragma once

#include "kiln/core.h"

#ifdef __CCE_AICORE__
#define KILN_STATIC static KILN_INLINE

#define KILN_BIT_FUNCTIONS(T, bits)                                                       \
  KILN_STATIC int __popc(unsigned T x) { return __builtin_popcountg(x); }                 \
  KILN_STATIC int __clz(T x) { return __builtin_clzg(static_cast<unsigned T>(x), bits); } \
  KILN_STATIC int __ffs(T x) { return __builtin_ffsll(x); }                               \
  KILN_STATIC unsigned T __brev(unsigned T x) { return __builtin_bitreverse##bits(x); }
KILN_BIT_FUNCTIONS(int, 32)
KILN_BIT_FUNCTIONS(long, 64)
KILN_BIT_FUNCTIONS(long long, 64)
#undef KILN_BIT_FUNCTIONS

// Callers pass either signedness, which the functions above alone would make ambiguous.
template <class T>
KILN_INLINE int __popc(T x) {
  return __popc(static_cast<std::make_unsigned_t<decltype(+x)>>(x));
}
template <class T>
KILN_INLINE int __clz(T x) {
  return __clz(static_cast<std::make_signed_t<decltype(+x)>>(x));
}
template <class T>
KILN_INLINE int __ffs(T x) {
  return __builtin_ffsll(x);
}
template <class T>
KILN_INLINE auto __brev(T x) {
  return __brev(static_cast<std::make_unsigned_t<decltype(+x)>>(x));
}

KILN_STATIC int __mulhi(int x, int y) { return int(int64_t{x} * y >> 32); }
KILN_STATIC unsigned __umulhi(unsigned x, unsigned y) { return unsigned(uint64_t{x} * y >> 32); }
KILN_STATIC long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
KILN_STATIC unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __uint128_t{x} * y >> 64;
}
KILN_STATIC long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
KILN_STATIC unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
KILN_STATIC unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
KILN_STATIC int __mul24(int x, int y) {
  return int(int64_t{int(unsigned(x) << 8) >> 8} * (int(unsigned(y) << 8) >> 8));
}

KILN_STATIC unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return (x > y ? x - y : y - x) + z;
}
KILN_STATIC unsigned __sad(int x, int y, unsigned z) {
  return (x > y ? unsigned(x) - y : unsigned(y) - x) + z;
}

// Averages that round down, or up.
KILN_STATIC int __hadd(int x, int y) { return int((int64_t{x} + y) >> 1); }
KILN_STATIC int __rhadd(int x, int y) { return int((int64_t{x} + y + 1) >> 1); }
KILN_STATIC unsigned __uhadd(unsigned x, unsigned y) { return unsigned((uint64_t{x} + y) >> 1); }
KILN_STATIC unsigned __urhadd(unsigned x, unsigned y) {
  return unsigned((uint64_t{x} + y + 1) >> 1);
}

// Each of the four low nibbles of `selectors` picks a byte of y:x.
KILN_STATIC unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  const uint64_t bytes = uint64_t{y} << 32 | x;
  unsigned result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    result |= unsigned(bytes >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
  }
  return result;
}

KILN_STATIC float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
KILN_STATIC float __fdividef(float x, float y) { return x / y; }

#undef KILN_STATIC
#endif
