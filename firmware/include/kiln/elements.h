// The element types that C++ lacks.
#pragma once

#include <stdint.h>

using half = _Float16;
using bfloat16_t = __bf16;
using float16_t = half;
using float32_t = float;

namespace kiln {

// One byte that only the units compute with. As on the chip, scalar code can move it and clear it;
// any other conversion from a number is refused rather than taken for a bit pattern.
template <class Format>
struct NarrowByte {
  uint8_t bits;

  NarrowByte() = default;
  constexpr NarrowByte(double value)
      __attribute__((enable_if(value == 0, "only 0 converts to a narrow type; use BitCast")))
      : bits(0) {}
  // The vendor's library keeps a padding value as a byte, and casts it back.
  template <class Byte, class = char[__is_same(Byte, uint8_t) ? 1 : -1]>
  explicit constexpr NarrowByte(Byte byte) : bits(byte) {}
};

// Tensors of it pack two elements to a byte.
struct Int4 {
  int8_t value;

  Int4() = default;
  constexpr Int4(int32_t wide) : value(static_cast<int8_t>(((wide & 15) ^ 8) - 8)) {}
  constexpr operator int8_t() const { return value; }
};

namespace format {
struct e4m3;
struct e5m2;
struct e8m0;
struct hif8;
struct e2m1x2;
struct e1m2x2;
struct i4x2;
}  // namespace format

}  // namespace kiln

using float8_e4m3_t = kiln::NarrowByte<kiln::format::e4m3>;
using float8_e5m2_t = kiln::NarrowByte<kiln::format::e5m2>;
using float8_e8m0_t = kiln::NarrowByte<kiln::format::e8m0>;
using hifloat8_t = kiln::NarrowByte<kiln::format::hif8>;
using float4_e2m1x2_t = kiln::NarrowByte<kiln::format::e2m1x2>;
using float4_e1m2x2_t = kiln::NarrowByte<kiln::format::e1m2x2>;
using int4x2_t = kiln::NarrowByte<kiln::format::i4x2>;
