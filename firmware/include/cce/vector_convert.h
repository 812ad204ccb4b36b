// Conversions. A name is the source type, "2", the destination type and a letter for the rounding:
// r to even, a away from zero, f floor, c ceil, z toward zero, o to odd.
#pragma once

#include "cce/vector_arithmetic.h"

// Each is a template, so that a kernel pays only for those that it calls.
#define KILN_CONVERT(name, from, to, rounding)                                              \
  template <class T>                                                                        \
  KILN_INLINE void vconv_##name(__ubuf__ T* dst, kiln::UbSource src, KILN_ONE_WALK) {       \
    __kiln_vconv<kiln::Type::to, kiln::Type::from>(dst, src, KILN_PASS_ONE_WALK, rounding); \
  }
#define KILN_ROUNDED(name, from, to) \
  KILN_CONVERT(name##r, from, to, 0) \
  KILN_CONVERT(name##a, from, to, 1) \
  KILN_CONVERT(name##f, from, to, 2) \
  KILN_CONVERT(name##c, from, to, 3) \
  KILN_CONVERT(name##z, from, to, 4)
#define KILN_PLAIN(name, from, to) KILN_CONVERT(name, from, to, 0)

KILN_ROUNDED(f322f32, f32, f32)
KILN_ROUNDED(f322f16, f32, f16)
KILN_ROUNDED(f322bf16, f32, bf16)
KILN_ROUNDED(f322s16, f32, i16)
KILN_ROUNDED(f322s32, f32, i32)
KILN_ROUNDED(f322s64, f32, i64)
KILN_ROUNDED(f162s4, f16, i4)
KILN_ROUNDED(f162s8, f16, i8)
KILN_ROUNDED(f162u8, f16, u8)
KILN_ROUNDED(f162s16, f16, i16)
KILN_ROUNDED(f162s32, f16, i32)
KILN_ROUNDED(bf162s32, bf16, i32)
KILN_ROUNDED(s162f16, i16, f16)
KILN_ROUNDED(s322f32, i32, f32)
KILN_ROUNDED(s642f32, i64, f32)
KILN_CONVERT(f322f16o, f32, f16, 5)
KILN_PLAIN(f322f16, f32, f16)
KILN_PLAIN(f162f32, f16, f32)
KILN_PLAIN(f162s4, f16, i4)
KILN_PLAIN(f162s8, f16, i8)
KILN_PLAIN(f162u8, f16, u8)
KILN_PLAIN(bf162f32, bf16, f32)
KILN_PLAIN(s42f16, i4, f16)
KILN_PLAIN(s82f16, i8, f16)
KILN_PLAIN(u82f16, u8, f16)
KILN_PLAIN(s162f16, i16, f16)
KILN_PLAIN(s162f32, i16, f32)
KILN_PLAIN(s322f32, i32, f32)
KILN_PLAIN(s322s16, i32, i16)
KILN_PLAIN(s322s64, i32, i64)
KILN_PLAIN(s642s32, i64, i32)
#undef KILN_PLAIN
#undef KILN_ROUNDED
#undef KILN_CONVERT

template <class T>
KILN_INLINE void vconv_deq(__ubuf__ T* dst, kiln::UbSource src, KILN_ONE_WALK) {
  __kiln_vdeq(dst, src, KILN_PASS_ONE_WALK);
}

#define KILN_DEFINE(name, high, table)                                                \
  template <class T>                                                                  \
  KILN_INLINE void vconv_##name(__ubuf__ T* dst, kiln::UbSource src, KILN_ONE_WALK) { \
    __kiln_vquant(dst, src, KILN_PASS_ONE_WALK, high, table);                         \
  }
KILN_DEFINE(deqs162b8l, 0, 0)
KILN_DEFINE(deqs162b8h, 1, 0)
KILN_DEFINE(vdeqs162b8l, 0, 1)
KILN_DEFINE(vdeqs162b8h, 1, 1)
#undef KILN_DEFINE

// The last parameter chooses a half block only in forms that Kiln lacks.
#define KILN_DEFINE(row, name, from, to)                                                   \
  template <class T>                                                                       \
  KILN_INLINE void row##_##name(__ubuf__ T* dst, kiln::UbSource src0, kiln::UbSource src1, \
                                KILN_TWO_WALKS, bool = false) {                            \
    __kiln_##row<kiln::Type::to, kiln::Type::from>(dst, src0, src1, KILN_PASS_TWO_WALKS);  \
  }
KILN_DEFINE(vaddreluconv, f322f16, f32, f16)
KILN_DEFINE(vaddreluconv, f162s8, f16, i8)
KILN_DEFINE(vaddreluconv, s162s8, i16, i8)
KILN_DEFINE(vsubreluconv, f322f16, f32, f16)
KILN_DEFINE(vsubreluconv, f162s8, f16, i8)
KILN_DEFINE(vsubreluconv, s162s8, i16, i8)
KILN_DEFINE(vmulconv, f162s8, f16, i8)
KILN_DEFINE(vmulconv, f162u8, f16, u8)
#undef KILN_DEFINE
