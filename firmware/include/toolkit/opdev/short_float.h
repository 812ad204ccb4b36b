// What the host's two 16-bit float types share: each computes in float, and rounds its result.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace op {

struct ShortFloat {};

template <class T>
using IfShortFloat = std::enable_if_t<std::is_base_of_v<ShortFloat, T>, T>;

#define KILN_DEFINE(symbol)                                           \
  template <class T>                                                  \
  IfShortFloat<T> operator symbol(T a, T b) {                         \
    return T(static_cast<float>(a) symbol static_cast<float>(b));     \
  }                                                                   \
  template <class T, class U>                                         \
  IfShortFloat<T>& operator symbol##=(T & a, const U & b) {           \
    return a = T(static_cast<float>(a) symbol static_cast<float>(b)); \
  }
KILN_DEFINE(+)
KILN_DEFINE(-)
KILN_DEFINE(*)
KILN_DEFINE(/)
#undef KILN_DEFINE

}  // namespace op
