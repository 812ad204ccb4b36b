// Two implementations that share no code: the goldens' formats and the emulator's converter.
#include "tools/cases/reference/formats.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace kiln::reference {
namespace {

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool agree_on(Type type, double x) {
  for (size_t mode = 0; mode <= index_of(Rounding::odd); ++mode) {
    const auto rounding = static_cast<Rounding>(mode);
    for (const Overflow overflow : {Overflow::ieee, Overflow::saturate}) {
      const double emulated = decode_number(type, encode_number(type, x, rounding, overflow));
      if (!same(nearest_in(type, x, rounding, overflow), emulated)) return false;
    }
  }
  return code_of_value(type, x) == encode_number(type, x);
}

TEST_CASE("the goldens' number formats agree with the converter") {
  std::mt19937_64 random(1);
  for (size_t index = 1; index < kTypeCount; ++index) {
    const auto type = static_cast<Type>(index);
    INFO(name_of(type));
    for (const double x : {0.0, -0.0, 1e300, -1e300, 1e-300, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
      REQUIRE_MESSAGE(agree_on(type, x), x);
    }
    for (uint64_t i = 0; i < 1024; ++i) {
      const uint64_t code = (i < 256 ? i : random()) & (UINT64_MAX >> (64 - bits_of(type)));
      const double value = value_of_code(type, code);
      REQUIRE_MESSAGE(same(value, decode_number(type, code)), code);
      const double tie = (value + value_of_code(type, code + 1)) / 2;
      for (const double x : {value, tie, std::nextafter(tie, 0), value * 1.3, -value * 0.7}) {
        REQUIRE_MESSAGE(agree_on(type, x), x);
      }
    }
  }
}

}  // namespace
}  // namespace kiln::reference
