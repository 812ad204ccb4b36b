// Intrinsics that compute on the scalar unit: bit counts and conversions with a named rounding.
#pragma once

#include "kiln/core.h"

constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << bit); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << bit; }
constexpr int64_t bcnt1(uint64_t value) { return __builtin_popcountll(value); }
constexpr int64_t bcnt0(uint64_t value) { return bcnt1(~value); }
constexpr int64_t clz(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
// The position of the lowest such bit, or -1.
constexpr int64_t sff1(uint64_t value) { return value == 0 ? -1 : __builtin_ctzll(value); }
constexpr int64_t sff0(uint64_t value) { return sff1(~value); }
// How many bits below the sign equal it; -1 if all do.
constexpr int64_t sflbits(int64_t value) {
  return value == 0 || value == -1 ? -1 : clz(value < 0 ? ~value : value) - 1;
}

constexpr int32_t get_repeat_ceiling(int32_t count, int32_t per_repeat) {
  return (count + per_repeat - 1) / per_repeat;
}

// An object from its bytes, at compile time too. Tilings that are known then come this way.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t bytes[sizeof(T)];
  } copy{};
  for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}

namespace kiln {

KILN_INLINE int32_t saturated_int32(float whole) {
  if (whole != whole) return 0;
  if (whole >= 0x1p31f) return INT32_MAX;
  return whole < -0x1p31f ? INT32_MIN : static_cast<int32_t>(whole);
}

}  // namespace kiln

// The last letter is the rounding, as for vconv.
KILN_INLINE int32_t conv_f322s32r(float x) { return kiln::saturated_int32(__builtin_rintf(x)); }
KILN_INLINE int32_t conv_f322s32a(float x) { return kiln::saturated_int32(__builtin_roundf(x)); }
KILN_INLINE int32_t conv_f322s32f(float x) { return kiln::saturated_int32(__builtin_floorf(x)); }
KILN_INLINE int32_t conv_f322s32c(float x) { return kiln::saturated_int32(__builtin_ceilf(x)); }
KILN_INLINE int32_t conv_f322s32z(float x) { return kiln::saturated_int32(__builtin_truncf(x)); }

// To odd: toward zero, with the last bit set if that lost anything.
KILN_INLINE half conv_f322f16o(float value) {
  const half nearest = static_cast<half>(value);
  const float widened = nearest;
  if (widened == value || value != value) return nearest;
  const bool rounded_away = __builtin_fabsf(widened) > __builtin_fabsf(value);
  const uint16_t bits = (__builtin_bit_cast(uint16_t, nearest) - rounded_away) | 1;
  return __builtin_bit_cast(half, bits);
}
