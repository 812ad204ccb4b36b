#include "isa/numbers/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/support/arithmetic.h"

namespace kiln {
namespace {

// Any value of any format, exactly: significand * 2^(exponent - 63), with bit 63 set.
struct Exact {
  enum class Kind : uint8_t { zero, finite, infinite, nan };

  Kind kind = Kind::zero;
  bool negative = false;
  int exponent = 0;
  uint64_t significand = 0;
};

// magnitude * 2^scale
Exact make_exact(bool negative, uint64_t magnitude, int scale) {
  if (magnitude == 0) return {Exact::Kind::zero, negative};
  const int zeros = std::countl_zero(magnitude);
  return {Exact::Kind::finite, negative, scale + 63 - zeros, magnitude << zeros};
}

// Sign, biased exponent and mantissa. Magnitudes above `largest` are infinity, then NaN.
struct FloatFormat {
  unsigned exponent_bits;
  unsigned mantissa_bits;
  int bias;
  uint64_t largest;
  bool has_infinity;

  [[nodiscard]] unsigned sign_bit() const { return exponent_bits + mantissa_bits; }
  [[nodiscard]] bool has_nan() const { return largest != low_mask(sign_bit()); }
};

constexpr FloatFormat kDouble{11, 52, 1023, 0x7fefffffffffffff, true};

constexpr FloatFormat format_of(Type type) {
  switch (type) {
    case Type::f16:
      return {5, 10, 15, 0x7bff, true};
    case Type::bf16:
      return {8, 7, 127, 0x7f7f, true};
    case Type::e4m3:
      return {4, 3, 7, 0x7e, false};
    case Type::e5m2:
      return {5, 2, 15, 0x7b, true};
    case Type::e2m1:
      return {2, 1, 1, 0x7, false};
    case Type::e1m2:
      return {1, 2, 1, 0x7, false};
    case Type::e2m3:
      return {2, 3, 1, 0x1f, false};
    case Type::e3m2:
      return {3, 2, 3, 0x1f, false};
    default:
      return {8, 23, 127, 0x7f7fffff, true};
  }
}

Exact unpack_float(const FloatFormat& format, uint64_t bits) {
  const bool negative = bit_field(bits, format.sign_bit(), 1) != 0;
  const uint64_t magnitude = bits & low_mask(format.sign_bit());
  if (magnitude > format.largest) {
    const bool infinite = format.has_infinity && magnitude == format.largest + 1;
    return {infinite ? Exact::Kind::infinite : Exact::Kind::nan, negative};
  }
  const int biased = static_cast<int>(magnitude >> format.mantissa_bits);
  const uint64_t hidden = biased == 0 ? 0 : uint64_t{1} << format.mantissa_bits;
  return make_exact(negative, hidden | (magnitude & low_mask(format.mantissa_bits)),
                    std::max(biased, 1) - format.bias - static_cast<int>(format.mantissa_bits));
}

// hif8 is a sign, a prefix that gives the exponent's width, the exponent and the mantissa.
constexpr uint64_t kHif8Nan = 0x80;
constexpr uint64_t kHif8Infinity = 0x6f;
constexpr int kHif8MinNormal = -15;
constexpr int kHif8MinExponent = -22;
constexpr uint64_t kHif8Prefix[] = {0x08, 0x10, 0x20, 0x40, 0x60};  // by exponent width
constexpr unsigned kHif8MantissaBits[] = {3, 3, 3, 2, 1};

unsigned hif8_exponent_width(int exponent) {
  return std::min(4U, std::bit_width(static_cast<unsigned>(std::abs(exponent))) + 0U);
}

Exact unpack_hif8(uint64_t bits) {
  const bool negative = (bits & 0x80) != 0;
  const uint64_t magnitude = bits & 0x7f;
  if (magnitude == 0) return {negative ? Exact::Kind::nan : Exact::Kind::zero};
  if (magnitude == kHif8Infinity) return {Exact::Kind::infinite, negative};
  if (magnitude < kHif8Prefix[0]) return make_exact(negative, 1, static_cast<int>(magnitude) - 23);
  unsigned width = 4;
  while (magnitude < kHif8Prefix[width]) --width;
  const unsigned mantissa_bits = kHif8MantissaBits[width];
  int exponent = 0;
  if (width > 0) {
    exponent = (1 << (width - 1)) | static_cast<int>(bit_field(bits, mantissa_bits, width - 1));
    if (bit_field(bits, mantissa_bits + width - 1, 1) != 0) exponent = -exponent;
  }
  return make_exact(negative, (uint64_t{1} << mantissa_bits) | (bits & low_mask(mantissa_bits)),
                    exponent - static_cast<int>(mantissa_bits));
}

Exact unpack(Type type, uint64_t bits) {
  if (is_integer(type)) {
    if (is_unsigned(type)) return make_exact(false, bits & low_mask(bits_of(type)), 0);
    const auto value = static_cast<uint64_t>(sign_extend(bits, bits_of(type)));
    const bool negative = value >> 63 != 0;
    return make_exact(negative, negative ? 0 - value : value, 0);
  }
  if (type == Type::hif8) return unpack_hif8(bits);
  if (type == Type::e8m0) {
    const int biased = static_cast<int>(bits & 0xff);
    return biased == 0xff ? Exact{Exact::Kind::nan} : make_exact(false, 1, biased - 127);
  }
  return unpack_float(format_of(type), bits);
}

// The magnitude in units of 2^quantum, split at the binary point. It must be below 2^64.
struct Split {
  uint64_t whole;
  uint64_t fraction;  // of 2^64; bit 0 also stands for everything below it
};

Split split_at(const Exact& value, int quantum) {
  const int dropped = 63 - value.exponent + quantum;
  const uint64_t all = value.significand;
  if (dropped == 0) return {all, 0};
  if (dropped < 64) return {all >> dropped, all << (64 - dropped)};
  return {0, dropped == 64 ? all : dropped < 128 ? (all >> (dropped - 64)) | 1 : 1};
}

uint64_t round_to(const Exact& value, int quantum, Rounding rounding) {
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  const auto [whole, fraction] = split_at(value, quantum);
  if (fraction == 0) return whole;
  switch (rounding) {
    case Rounding::nearest_even:
      return whole + (fraction > kHalf || (fraction == kHalf && (whole & 1) != 0) ? 1 : 0);
    case Rounding::floor:
      return whole + (value.negative ? 1 : 0);
    case Rounding::ceil:
      return whole + (value.negative ? 0 : 1);
    case Rounding::trunc:
      return whole;
    case Rounding::odd:
      return whole | 1;
    default:
      return whole + (fraction >= kHalf ? 1 : 0);
  }
}

// Whether a finite value beyond the range stays at the largest one, as in IEEE 754.
bool rounds_inward(const Exact& value, Rounding rounding) {
  return value.kind == Exact::Kind::finite &&
         (rounding == Rounding::trunc || rounding == Rounding::odd ||
          rounding == (value.negative ? Rounding::ceil : Rounding::floor));
}

uint64_t pack_float(const FloatFormat& format, const Exact& value, Rounding rounding,
                    Overflow overflow) {
  const bool saturate = overflow == Overflow::saturate || !format.has_nan();
  const uint64_t sign = uint64_t{value.negative} << format.sign_bit();
  if (value.kind == Exact::Kind::nan) return saturate ? 0 : low_mask(format.sign_bit());
  if (value.kind == Exact::Kind::zero) return sign;
  if (value.kind == Exact::Kind::finite) {
    const int exponent = std::max(value.exponent, 1 - format.bias);
    // The hidden bit, and a carry out of the mantissa, add themselves to the exponent field.
    const uint64_t magnitude =
        (static_cast<uint64_t>(exponent + format.bias - 1) << format.mantissa_bits) +
        round_to(value, exponent - static_cast<int>(format.mantissa_bits), rounding);
    if (magnitude <= format.largest) return sign | magnitude;
  }
  if (saturate || rounds_inward(value, rounding)) return sign | format.largest;
  return format.has_infinity ? sign | (format.largest + 1) : low_mask(format.sign_bit());
}

// Hybrid rounding takes its threshold from the low bits of the source, so it needs no state.
uint64_t round_hybrid(const Exact& value, int quantum, Type from) {
  const auto [whole, fraction] = split_at(value, quantum);
  const bool from_half = from == Type::f16;
  const uint64_t threshold = from_half ? bit_field(value.significand, 53, 1) * 2 + 1
                                       : bit_field(value.significand, 40, 14);
  return whole + (fraction != 0 && fraction >> (from_half ? 62 : 50) >= threshold ? 1 : 0);
}

uint64_t hif8_magnitude(const Exact& value) {
  if (value.exponent < kHif8MinNormal) return static_cast<uint64_t>(int64_t{value.exponent} + 23);
  const unsigned width = hif8_exponent_width(value.exponent);
  const unsigned mantissa_bits = kHif8MantissaBits[width];
  uint64_t field = 0;
  if (width > 0) {
    field = (static_cast<uint64_t>(std::abs(value.exponent)) & low_mask(width - 1)) |
            (uint64_t{value.exponent < 0} << (width - 1));
  }
  return kHif8Prefix[width] | (field << mantissa_bits) |
         bit_field(value.significand, 63 - mantissa_bits, mantissa_bits);
}

uint64_t pack_hif8(const Exact& value, Rounding rounding, Overflow overflow, Type from) {
  const bool saturate = overflow == Overflow::saturate;
  const uint64_t sign = value.negative ? 0x80 : 0;
  if (value.kind == Exact::Kind::nan) return saturate ? 0 : kHif8Nan;
  if (value.kind == Exact::Kind::zero) return 0;
  if (value.kind == Exact::Kind::finite) {
    const int exponent = std::max(value.exponent, kHif8MinExponent);
    const unsigned mantissa_bits =
        exponent < kHif8MinNormal ? 0 : kHif8MantissaBits[hif8_exponent_width(exponent)];
    const int quantum = exponent - static_cast<int>(mantissa_bits);
    const bool stochastic = rounding == Rounding::hybrid && std::abs(exponent) > 3 &&
                            value.exponent >= kHif8MinExponent - 1;
    const Exact rounded = make_exact(
        false, stochastic ? round_hybrid(value, quantum, from) : round_to(value, quantum, rounding),
        quantum);
    if (rounded.kind == Exact::Kind::zero) return 0;
    if (rounded.exponent <= 15 && hif8_magnitude(rounded) != kHif8Infinity) {
      return sign | hif8_magnitude(rounded);
    }
  }
  return sign | (saturate || rounds_inward(value, rounding) ? kHif8Infinity - 1 : kHif8Infinity);
}

// A bare exponent: it has no sign and no zero, and it always saturates.
uint64_t pack_e8m0(Exact value, Rounding rounding, Overflow overflow) {
  if (value.kind == Exact::Kind::nan) return overflow == Overflow::saturate ? 0 : 0xff;
  if (value.kind == Exact::Kind::zero) return 0;
  if (value.kind == Exact::Kind::infinite) return 0xfe;
  value.negative = false;
  const int carry = static_cast<int>(round_to(value, value.exponent, rounding)) - 1;
  return static_cast<uint64_t>(std::clamp(value.exponent + carry + 127, 0, 0xfe));
}

uint64_t pack_integer(Type type, const Exact& value, Rounding rounding) {
  if (value.kind == Exact::Kind::zero || value.kind == Exact::Kind::nan) return 0;
  const unsigned width = bits_of(type);
  const uint64_t limit = is_unsigned(type) ? (value.negative ? 0 : low_mask(width))
                                           : low_mask(width - 1) + (value.negative ? 1 : 0);
  const bool huge = value.kind == Exact::Kind::infinite || value.exponent > 63;
  const uint64_t magnitude = huge ? limit : std::min(limit, round_to(value, 0, rounding));
  return (value.negative ? 0 - magnitude : magnitude) & low_mask(width);
}

uint64_t pack(Type type, const Exact& value, Rounding rounding, Overflow overflow, Type from) {
  if (is_integer(type)) return pack_integer(type, value, rounding);
  if (type == Type::hif8) return pack_hif8(value, rounding, overflow, from);
  if (type == Type::e8m0) return pack_e8m0(value, rounding, overflow);
  return pack_float(format_of(type), value, rounding, overflow);
}

}  // namespace

double decode_number(Type type, uint64_t bits) {
  return std::bit_cast<double>(
      pack_float(kDouble, unpack(type, bits), Rounding::nearest_even, Overflow::ieee));
}

uint64_t encode_number(Type type, double value, Rounding rounding, Overflow overflow) {
  return pack(type, unpack_float(kDouble, std::bit_cast<uint64_t>(value)), rounding, overflow,
              Type::f32);
}

uint64_t convert_number(Type to, Type from, uint64_t bits, Rounding rounding, Overflow overflow) {
  if (to == from && overflow == Overflow::ieee) return bits & low_mask(bits_of(to));
  return pack(to, unpack(from, bits), rounding, overflow, from);
}

uint64_t load_element(Type type, const std::byte* array, uint64_t index) {
  const auto load = [&]<class Word>(Word word) {
    std::memcpy(&word, array + index * sizeof word, sizeof word);
    return uint64_t{word};
  };
  switch (bits_of(type)) {
    case 4:
      return (std::to_integer<uint64_t>(array[index / 2]) >> (index % 2 * 4)) & 0xf;
    case 8:
      return load(uint8_t{});
    case 16:
      return load(uint16_t{});
    case 32:
      return load(uint32_t{});
    default:
      return load(uint64_t{});
  }
}

void store_element(Type type, std::byte* array, uint64_t index, uint64_t bits) {
  const auto store = [&](auto word) {
    std::memcpy(array + index * sizeof word, &word, sizeof word);
  };
  switch (bits_of(type)) {
    case 4: {
      const uint64_t shift = index % 2 * 4;
      const uint64_t kept = std::to_integer<uint64_t>(array[index / 2]) & (0xf0U >> shift);
      array[index / 2] = static_cast<std::byte>(kept | ((bits & 0xf) << shift));
      return;
    }
    case 8:
      return store(static_cast<uint8_t>(bits));
    case 16:
      return store(static_cast<uint16_t>(bits));
    case 32:
      return store(static_cast<uint32_t>(bits));
    default:
      return store(bits);
  }
}

}  // namespace kiln
