// SIMT's short vectors, such as half2 and float4.
#pragma once

#include "kiln/core.h"

namespace kiln::simt {

#define KILN_SUBSCRIPTS                                           \
  KILN_INLINE T& operator[](size_t index) { return (&x)[index]; } \
  KILN_INLINE T operator[](size_t index) const { return (&x)[index]; }

template <class T>
struct Vector1 {
  T x;
  KILN_SUBSCRIPTS
};
template <class T>
struct alignas(2 * sizeof(T)) Vector2 {
  T x, y;
  KILN_SUBSCRIPTS
};
template <class T>
struct Vector3 {
  T x, y, z;
  KILN_SUBSCRIPTS
};
template <class T>
struct alignas(4 * sizeof(T)) Vector4 {
  T x, y, z, w;
  KILN_SUBSCRIPTS
};
#undef KILN_SUBSCRIPTS

#define KILN_VECTOR_OPERATOR(op)                                         \
  template <class T>                                                     \
  KILN_INLINE Vector2<T> operator op(Vector2<T> a, Vector2<T> b) {       \
    return {T(a.x op b.x), T(a.y op b.y)};                               \
  }                                                                      \
  template <class T>                                                     \
  KILN_INLINE Vector4<T> operator op(Vector4<T> a, Vector4<T> b) {       \
    return {T(a.x op b.x), T(a.y op b.y), T(a.z op b.z), T(a.w op b.w)}; \
  }                                                                      \
  template <class T>                                                     \
  KILN_INLINE Vector2<T>& operator op##=(Vector2<T>& a, Vector2<T> b) {  \
    return a = a op b;                                                   \
  }                                                                      \
  template <class T>                                                     \
  KILN_INLINE Vector4<T>& operator op##=(Vector4<T>& a, Vector4<T> b) {  \
    return a = a op b;                                                   \
  }
KILN_VECTOR_OPERATOR(+)
KILN_VECTOR_OPERATOR(-)
KILN_VECTOR_OPERATOR(*)
KILN_VECTOR_OPERATOR(/)
#undef KILN_VECTOR_OPERATOR

}  // namespace kiln::simt

namespace __cce_simt {

using half2 = kiln::simt::Vector2<half>;
using bfloat16x2_t = kiln::simt::Vector2<bfloat16_t>;
using float8_e4m3x2_t = kiln::simt::Vector2<float8_e4m3_t>;
using float8_e5m2x2_t = kiln::simt::Vector2<float8_e5m2_t>;
using hifloat8x2_t = kiln::simt::Vector2<hifloat8_t>;

#define KILN_SHORT_VECTORS(name, T)       \
  using name##1 = kiln::simt::Vector1<T>; \
  using name##2 = kiln::simt::Vector2<T>; \
  using name##3 = kiln::simt::Vector3<T>; \
  using name##4 = kiln::simt::Vector4<T>;
KILN_SHORT_VECTORS(char, signed char)
KILN_SHORT_VECTORS(uchar, unsigned char)
KILN_SHORT_VECTORS(short, short)
KILN_SHORT_VECTORS(ushort, unsigned short)
KILN_SHORT_VECTORS(int, int)
KILN_SHORT_VECTORS(uint, unsigned)
KILN_SHORT_VECTORS(long, long)
KILN_SHORT_VECTORS(ulong, unsigned long)
KILN_SHORT_VECTORS(longlong, long long)
KILN_SHORT_VECTORS(ulonglong, unsigned long long)
KILN_SHORT_VECTORS(float, float)
#undef KILN_SHORT_VECTORS

}  // namespace __cce_simt

using namespace __cce_simt;
