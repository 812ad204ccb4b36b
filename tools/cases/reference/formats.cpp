#include "tools/cases/reference/formats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::reference {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

struct Definition {
  int exponent_bits;
  int mantissa_bits;
  int least_exponent;  // of a normal number
  double largest;
  double beyond;  // what a value beyond the largest becomes

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponent_bits + mantissa_bits); }
};

Definition definition_of(Type type) {
  switch (type) {
    case Type::f16:
      return {5, 10, -14, 65504, kInfinite};
    case Type::bf16:
      return {8, 7, -126, 0x1.fep127, kInfinite};
    case Type::e4m3:
      return {4, 3, -6, 448, kNotANumber};
    case Type::e5m2:
      return {5, 2, -14, 57344, kInfinite};
    case Type::e2m1:
      return {2, 1, 0, 6, 6};
    case Type::e1m2:
      return {1, 2, 0, 1.75, 1.75};
    case Type::e2m3:
      return {2, 3, 0, 7.5, 7.5};
    case Type::e3m2:
      return {3, 2, -2, 28, 28};
    case Type::hif8:  // its widths vary with the exponent
      return {4, 3, -22, 32768, kInfinite};
    default:
      return {8, 23, -126, std::numeric_limits<float>::max(), kInfinite};
  }
}

double whole(double x, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_even:
      return std::nearbyint(x);
    case Rounding::floor:
      return std::floor(x);
    case Rounding::ceil:
      return std::ceil(x);
    case Rounding::trunc:
      return std::trunc(x);
    case Rounding::odd:
      return std::fmod(std::floor(x), 2) != 0 ? std::floor(x) : std::ceil(x);
    default:
      return std::round(x);
  }
}

int hif8_mantissa_bits(int exponent) {
  return exponent < -15 ? 0 : std::abs(exponent) <= 3 ? 3 : std::abs(exponent) <= 7 ? 2 : 1;
}

// After the sign, a prefix gives the exponent's width. The exponent is a sign and a magnitude
// whose leading 1 is left out.
double hif8_value(uint64_t code) {
  const auto rest = static_cast<int>(code % 128);
  if (rest == 0) return code == 0 ? 0 : kNotANumber;
  const double sign = code >= 128 ? -1 : 1;
  if (rest == 0x6f) return sign * kInfinite;
  if (rest < 8) return std::ldexp(sign, rest - 23);
  const int width = rest >= 96 ? 4 : rest >= 64 ? 3 : rest >= 32 ? 2 : rest >= 16 ? 1 : 0;
  const int leading = (1 << width) / 2;
  const int steps = 1 << hif8_mantissa_bits(leading);
  const int field = rest / steps % (1 << width);
  const int exponent = width == 0 ? 0 : field < leading ? leading + field : -field;
  return std::ldexp(sign * (steps + rest % steps) / steps, exponent);
}

double nearest_float(Type type, double x, Rounding rounding, Overflow overflow) {
  const Definition format = definition_of(type);
  const bool saturates = overflow == Overflow::saturate || std::isfinite(format.beyond);
  if (std::isnan(x)) return saturates ? 0 : kNotANumber;
  double result = x;
  if (x != 0 && std::isfinite(x)) {
    const int exponent = std::max(std::ilogb(x), format.least_exponent);
    const int step =
        exponent - (type == Type::hif8 ? hif8_mantissa_bits(exponent) : format.mantissa_bits);
    result = std::ldexp(whole(std::ldexp(x, -step), rounding), step);
  }
  if (type == Type::hif8 && result == 0) return 0;  // its negative zero is its NaN
  if (std::abs(result) <= format.largest) return result;
  const bool inward = rounding == Rounding::trunc || rounding == Rounding::odd ||
                      rounding == (x < 0 ? Rounding::ceil : Rounding::floor);
  const bool stays = saturates || (inward && std::isfinite(x));
  return stays ? std::copysign(format.largest, x) : format.beyond * (x < 0 ? -1 : 1);
}

// e8m0 holds only powers of two.
double nearest_power(double x, Rounding rounding, Overflow overflow) {
  constexpr double kLeast = 0x1p-127;
  constexpr double kGreatest = 0x1p127;
  if (std::isnan(x)) return overflow == Overflow::saturate ? kLeast : kNotANumber;
  const double magnitude = std::clamp(std::abs(x), kLeast, kGreatest);
  const double below = std::ldexp(1, std::ilogb(magnitude));
  return below * whole(magnitude / below, rounding);
}

double codes_in(Type type) { return std::ldexp(1, static_cast<int>(bits_of(type))); }

double nearest_integer(Type type, double x, Rounding rounding) {
  if (std::isnan(x)) return 0;
  const double least = is_unsigned(type) ? 0 : -codes_in(type) / 2;
  // Adding zero turns -0 into 0.
  return std::clamp(whole(x, rounding), least, least + codes_in(type) - 1) + 0.0;
}

uint64_t last_code(Type type) { return UINT64_MAX >> (64 - bits_of(type)); }

uint64_t integer_code(Type type, double value) {
  if (value < 0) return (0 - static_cast<uint64_t>(-value)) & last_code(type);
  // The largest 64-bit integers are no doubles, and have been rounded up.
  if (value >= (is_unsigned(type) ? 0x1p64 : 0x1p63)) return UINT64_MAX >> !is_unsigned(type);
  return static_cast<uint64_t>(value);
}

}  // namespace

double nearest_in(Type type, double x, Rounding rounding, Overflow overflow) {
  if (is_integer(type)) return nearest_integer(type, x, rounding);
  if (type == Type::e8m0) return nearest_power(x, rounding, overflow);
  return nearest_float(type, x, rounding, overflow);
}

double value_of_code(Type type, uint64_t code) {
  code &= last_code(type);
  if (is_integer(type)) {
    const bool negative = !is_unsigned(type) && code > last_code(type) / 2;
    return negative ? -static_cast<double>(last_code(type) - code + 1) : static_cast<double>(code);
  }
  if (type == Type::hif8) return hif8_value(code);
  if (type == Type::e8m0) {
    return code == 255 ? kNotANumber : std::ldexp(1, static_cast<int>(code) - 127);
  }
  const Definition format = definition_of(type);
  const uint64_t steps = uint64_t{1} << format.mantissa_bits;
  const auto binade = static_cast<int>(code % format.sign() / steps);
  const auto mantissa = static_cast<double>(code % steps + (binade == 0 ? 0 : steps));
  double magnitude =
      std::ldexp(mantissa, format.least_exponent + std::max(binade - 1, 0) - format.mantissa_bits);
  if (magnitude > format.largest) magnitude = code % steps == 0 ? format.beyond : kNotANumber;
  return (code & format.sign()) != 0 ? -magnitude : magnitude;
}

uint64_t code_of_value(Type type, double x) {
  const double value = nearest_in(type, x);
  if (is_integer(type)) return integer_code(type, value);
  if (type == Type::hif8 || type == Type::e8m0) {
    if (std::isnan(value)) return type == Type::hif8 ? 0x80 : 0xff;
    uint64_t code = 0;
    while (value_of_code(type, code) != value) ++code;
    return code;
  }
  // The other formats' magnitudes rise with their codes, and end in NaN.
  const uint64_t sign = definition_of(type).sign();
  if (std::isnan(value)) return sign - 1;
  uint64_t code = 0;
  for (uint64_t step = sign / 2; step != 0; step /= 2) {
    if (value_of_code(type, code + step) <= std::abs(value)) code += step;
  }
  return std::signbit(value) ? code + sign : code;
}

}  // namespace kiln::reference
