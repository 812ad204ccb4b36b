// IEEE half precision for host code.
#pragma once

#include "opdev/short_float.h"

namespace op {

struct fp16_t : ShortFloat {
  uint16_t val = 0;

  fp16_t() = default;
  // As in the toolkit, a uint16_t gives the bits, and any other number the value.
  constexpr fp16_t(uint16_t bits) : val(bits) {}
  template <class T, class = decltype(static_cast<float>(std::declval<T>()))>
  fp16_t(const T& number)
      : val(__builtin_bit_cast(uint16_t, static_cast<_Float16>(static_cast<float>(number)))) {}

  operator float() const { return __builtin_bit_cast(_Float16, val); }
  float toFloat() const { return *this; }
};

}  // namespace op
