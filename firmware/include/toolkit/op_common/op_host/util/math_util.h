// Rounding for tiling functions. A quotient by 0 is the dividend, and a multiple of 0 is 0.
#pragma once

#include "../../../graph/types.h"

namespace Ops::Base {

template <class T>
using Whole = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
Whole<T> FloorDiv(T value, T divisor) {
  return divisor != 0 ? value / divisor : value;
}

template <class T>
Whole<T> CeilDiv(T value, T divisor) {
  const bool rounded_down = divisor != 0 && value % divisor != 0 && (value < 0) == (divisor < 0);
  return FloorDiv(value, divisor) + rounded_down;
}

template <class T>
Whole<T> FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

// Saturates.
template <class T>
Whole<T> CeilAlign(T value, T unit) {
  T aligned;
  const bool wraps = __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned);
  return wraps ? std::numeric_limits<T>::max() : aligned;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T first, T second) {
  return first == second || std::abs(first - second) <= std::numeric_limits<T>::epsilon();
}

// The largest power of two that is at most `value`; 1 for 0.
inline uint64_t LastPow2(uint64_t value) {
  return uint64_t{1} << (63 - __builtin_clzll(value | 1));
}

}  // namespace Ops::Base
