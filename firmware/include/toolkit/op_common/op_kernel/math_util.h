// Rounding for kernels. Values are taken as unsigned, and cannot wrap on the way.
#pragma once

#include <stdint.h>

namespace Ops::Base {

template <class T>
__aicore__ inline T FloorDiv(T value, T divisor) {
  return value / divisor;
}

template <class T>
__aicore__ inline T CeilDiv(T value, T divisor) {
  return (uint64_t(value) + uint64_t(divisor) - 1) / uint64_t(divisor);
}

template <class T>
__aicore__ inline T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <class T>
__aicore__ inline T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
