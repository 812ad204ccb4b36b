#include "emu/compute/element.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/support/arithmetic.h"

namespace kiln::emu::vector {
namespace {

__extension__ using Wide = __int128;

Wide widen(Type type, uint64_t bits) {
  if (is_unsigned(type)) return bits & low_mask(bits_of(type));
  return sign_extend(bits, bits_of(type));
}

uint64_t narrow(Type type, Wide value, Mode mode) {
  const uint64_t all = low_mask(bits_of(type));
  if (mode.saturate_integers) {
    const Wide highest = is_unsigned(type) ? all : all >> 1;
    value = std::clamp(value, is_unsigned(type) ? 0 : -highest - 1, highest);
  }
  return static_cast<uint64_t>(value) & all;
}

// Only u64 * u64 can overflow. It keeps its low bits, and stays beyond every type's range.
Wide product(Wide a, Wide b) {
  Wide result = 0;
  if (!__builtin_mul_overflow(a, b, &result) && result >> 126 != 1) return result;
  return (Wide{1} << 100) | static_cast<uint64_t>(result);
}

uint64_t shift(Binary operation, Type type, Wide value, uint64_t distance) {
  const auto places = static_cast<unsigned>(std::min<uint64_t>(distance, 65));
  if (operation == Binary::shift_left) {
    return places >= 64 ? 0 : (static_cast<uint64_t>(value) << places) & low_mask(bits_of(type));
  }
  const bool rounds = operation == Binary::shift_right_round && places > 0;
  return narrow(type, (value >> places) + (rounds ? (value >> (places - 1)) & 1 : 0), {});
}

Overflow overflow_of(Type type, Mode mode) {
  return type == Type::f32 ? Overflow::ieee : mode.overflow;
}

}  // namespace

uint64_t integer_unary(Unary operation, Type type, uint64_t a, Mode mode) {
  const Wide x = widen(type, a);
  if (operation == Unary::relu) return narrow(type, std::max<Wide>(x, 0), mode);
  return narrow(type, operation == Unary::neg || x < 0 ? -x : x, mode);
}

uint64_t integer_binary(Binary operation, Type type, uint64_t a, uint64_t b, Mode mode) {
  const Wide x = widen(type, a);
  const Wide y = widen(type, b);
  switch (operation) {
    case Binary::add:
      return narrow(type, x + y, mode);
    case Binary::sub:
      return narrow(type, x - y, mode);
    case Binary::mul:
      return narrow(type, product(x, y), mode);
    case Binary::div:
      return y == 0 ? low_mask(bits_of(type)) : narrow(type, x / y, mode);
    case Binary::max:
      return narrow(type, std::max(x, y), mode);
    case Binary::min:
      return narrow(type, std::min(x, y), mode);
    case Binary::add_relu:
      return integer_unary(Unary::relu, type, narrow(type, x + y, mode), mode);
    case Binary::sub_relu:
      return integer_unary(Unary::relu, type, narrow(type, x - y, mode), mode);
    case Binary::abs_diff:
      return narrow(type, x > y ? x - y : y - x, mode);
    case Binary::leaky_relu:
      return narrow(type, x > 0 ? x : product(x, y), mode);
    case Binary::fmod:
    case Binary::mod: {
      const Wide rest = y == 0 ? x : x % y;
      const bool adjust = operation == Binary::mod && rest != 0 && (rest < 0) != (y < 0);
      return narrow(type, adjust ? rest + y : rest, mode);
    }
    default:
      return shift(operation, type, x, b & low_mask(bits_of(type)));
  }
}

uint64_t integer_multiply_add(Type type, uint64_t a, uint64_t b, uint64_t c, Mode mode) {
  return narrow(type, product(widen(type, a), widen(type, b)) + widen(type, c), mode);
}

bool integer_compare(Comparison comparison, Type type, uint64_t a, uint64_t b) {
  const Wide x = widen(type, a);
  const Wide y = widen(type, b);
  const bool outcomes[] = {x == y, x != y, (x < y), (x > y), x >= y, x <= y};
  return outcomes[index_of(comparison)];
}

// These go through double, whose last bit is too small to change the result on any libm.
uint64_t float_logarithm(Unary operation, Type type, uint64_t a, Mode mode) {
  double x = decode_number(type, a);
  if (mode.flush_subnormals && std::abs(x) < smallest_normal(type)) x = 0;
  const double result = operation == Unary::ln     ? std::log(x)
                        : operation == Unary::log2 ? std::log2(x)
                                                   : std::log10(x);
  return encode_number(type, result, Rounding::nearest_even, overflow_of(type, mode));
}

uint64_t float_binary(Binary operation, Type type, uint64_t a, uint64_t b, Mode mode) {
  const double x = decode_number(type, a);
  const double y = decode_number(type, b);
  double result = operation == Binary::pow ? std::pow(x, y) : std::fmod(x, y);
  if (operation == Binary::mod) {
    if (result == 0) result = std::copysign(0.0, y);
    if (std::signbit(result) != std::signbit(y)) result += y;
  }
  return encode_number(type, result, Rounding::nearest_even, overflow_of(type, mode));
}

uint64_t float_multiply_add(Type type, uint64_t a, uint64_t b, uint64_t c, Mode mode) {
  const double exact = decode_number(type, a) * decode_number(type, b);
  const double addend = decode_number(type, c);
  double sum = exact + addend;
  // Rounding the sum to odd keeps the second rounding from meeting a false tie.
  const double addend_part = sum - exact;
  const double error = (exact - (sum - addend_part)) + (addend - addend_part);
  if (std::abs(error) > 0) {
    const uint64_t went_outward = std::signbit(error) != std::signbit(sum) ? 1 : 0;
    sum = std::bit_cast<double>((std::bit_cast<uint64_t>(sum) - went_outward) | 1);
  }
  return encode_number(type, sum, Rounding::nearest_even, overflow_of(type, mode));
}

uint64_t float_to_integral(Type type, uint64_t a, Rounding rounding) {
  const double x = decode_number(type, a);
  if (!(std::abs(x) < 0x1p24)) return encode_number(type, x);
  const auto whole = static_cast<int64_t>(encode_number(Type::i64, x, rounding));
  return encode_number(type, std::copysign(static_cast<double>(whole), x));
}

float smallest_normal(Type type) { return type == Type::f16 ? 0x1p-14F : 0x1p-126F; }

}  // namespace kiln::emu::vector
