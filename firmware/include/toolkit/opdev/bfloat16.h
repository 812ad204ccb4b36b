// bfloat16 for host code.
#pragma once

#include "opdev/short_float.h"

namespace op {

struct bfloat16 : ShortFloat {
  uint16_t value = 0;

  bfloat16() = default;
  template <class T, class = decltype(static_cast<float>(std::declval<T>()))>
  bfloat16(const T& number) : value(nearest(static_cast<float>(number))) {}

  operator float() const { return __builtin_bit_cast(float, uint32_t{value} << 16); }

 private:
  static uint16_t nearest(float number) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, number);
    return std::isnan(number) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
};

}  // namespace op
