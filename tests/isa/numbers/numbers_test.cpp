#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "isa/numbers/convert.h"
#include "isa/support/arithmetic.h"
#include "tests/isa/numbers/each_target.h"

namespace kiln {
namespace {

using enum Type;
using enum Rounding;

// The value of a code, straight from each format's definition.
double minifloat(unsigned code, int exponent_bits, int mantissa_bits, int bias) {
  const int mantissa = static_cast<int>(code) % (1 << mantissa_bits);
  const int exponent = static_cast<int>(code >> mantissa_bits) % (1 << exponent_bits);
  const double fraction = mantissa / std::pow(2.0, mantissa_bits);
  const double magnitude = exponent == 0 ? fraction * std::pow(2.0, 1 - bias)
                                         : (1 + fraction) * std::pow(2.0, exponent - bias);
  return code >> (exponent_bits + mantissa_bits) != 0 ? -magnitude : magnitude;
}

double hif8_value(unsigned code) {
  if (code == 0x80) return NAN;
  const double sign = code > 0x80 ? -1 : 1;
  if (code % 128 == 0x6f) return sign * INFINITY;
  std::string bits;
  for (int i = 6; i >= 0; --i) bits += (code >> i & 1) != 0 ? '1' : '0';
  const auto number = [](const std::string& digits) { return std::stoi(digits, nullptr, 2); };
  const std::pair<std::string, size_t> prefixes[] = {
      {"11", 4}, {"10", 3}, {"01", 2}, {"001", 1}, {"0001", 0}};
  for (const auto& [prefix, width] : prefixes) {
    if (!bits.starts_with(prefix)) continue;
    const std::string field = bits.substr(prefix.size(), width);
    const std::string mantissa = bits.substr(prefix.size() + width);
    const int exponent =
        width == 0 ? 0 : (field[0] == '1' ? -1 : 1) * number("1" + field.substr(1));
    return sign * std::ldexp(number("1" + mantissa), exponent - static_cast<int>(mantissa.size()));
  }
  return code == 0 ? 0 : sign * std::ldexp(1, number(bits) - 23);
}

double value_of(Type type, unsigned code) {
  const unsigned low = code % 128;
  switch (type) {
    case e4m3:
      return low == 127 ? NAN : minifloat(code, 4, 3, 7);
    case e5m2:
      return low > 124    ? NAN
             : low == 124 ? (code > 128 ? -INFINITY : INFINITY)
                          : minifloat(code, 5, 2, 15);
    case hif8:
      return hif8_value(code);
    case e8m0:
      return code == 255 ? NAN : std::ldexp(1, static_cast<int>(code) - 127);
    case e2m1:
      return minifloat(code, 2, 1, 1);
    case e1m2:
      return (code > 7 ? -0.25 : 0.25) * (code % 8);
    case e2m3:
      return minifloat(code, 2, 3, 1);
    case e3m2:
      return minifloat(code, 3, 2, 3);
    case i4:
      return code > 7 ? code - 16.0 : code;
    case i8:
      return code > 127 ? code - 256.0 : code;
    default:
      return code;
  }
}

constexpr Type kNarrow[] = {e4m3, e5m2, hif8, e8m0, e2m1, e1m2, e2m3, e3m2, i4, i8, u8};

unsigned codes_of(Type type) { return type == e2m3 || type == e3m2 ? 64 : 1U << bits_of(type); }

std::vector<std::pair<double, unsigned>> finite_values(Type type) {
  std::vector<std::pair<double, unsigned>> values;
  for (unsigned code = 0; code < codes_of(type); ++code) {
    const double value = value_of(type, code);
    if (std::isfinite(value) && (value != 0 || code == 0)) values.emplace_back(value, code);
  }
  std::sort(values.begin(), values.end());
  return values;
}

TEST_CASE("every 8-, 6- and 4-bit code converts in both directions") {
  for (const Type type : kNarrow) {
    for (unsigned code = 0; code < codes_of(type); ++code) {
      INFO(name_of(type), " code ", code);
      const double value = value_of(type, code);
      const auto wide =
          std::bit_cast<float>(static_cast<uint32_t>(convert_number(f32, type, code)));
      if (std::isnan(value)) {
        CHECK((std::isnan(decode_number(type, code)) && std::isnan(wide)));
        CHECK(std::isnan(value_of(type, static_cast<unsigned>(encode_number(type, value)))));
        continue;
      }
      CHECK((decode_number(type, code) == value && wide == value));
      CHECK(encode_number(type, value) == code);
      CHECK(convert_number(type, f32, std::bit_cast<uint32_t>(static_cast<float>(value))) == code);
    }
  }
}

TEST_CASE("values between two narrow codes round as each mode says") {
  for (const Type type : kNarrow) {
    const auto values = finite_values(type);
    for (size_t i = 0; i + 1 < values.size(); ++i) {
      const auto [low, low_code] = values[i];
      const double high = values[i + 1].first;
      const double inner = high > 0 ? low : high;
      const double outer = high > 0 ? high : low;
      for (const double part : {0.25, 0.5, 0.75}) {
        const double x = low + (high - low) * part;
        INFO(name_of(type), " ", x);
        const auto rounded = [&](Rounding rounding) {
          return value_of(type, static_cast<unsigned>(encode_number(type, x, rounding)));
        };
        const double nearest = part < 0.5 ? low : high;
        CHECK((rounded(floor) == low && rounded(ceil) == high && rounded(trunc) == inner));
        CHECK(rounded(nearest_away) == (part == 0.5 ? outer : nearest));
        // The codes of these two do not alternate with their mantissas.
        if (type == hif8 || type == e8m0) continue;
        CHECK(rounded(nearest_even) == (part != 0.5 ? nearest : low_code % 2 == 0 ? low : high));
        CHECK(rounded(odd) == (low_code % 2 == 1 ? low : high));
      }
    }
  }
}

TEST_CASE("overflow, infinity and NaN") {
  for (const Type type : kNarrow) {
    INFO(name_of(type));
    const auto values = finite_values(type);
    CHECK(encode_number(type, 1e60, nearest_even, Overflow::saturate) == values.back().second);
    CHECK(encode_number(type, INFINITY, nearest_even, Overflow::saturate) == values.back().second);
    CHECK(encode_number(type, NAN, nearest_even, Overflow::saturate) == 0);
    CHECK(encode_number(type, 1e60, trunc) == values.back().second);
  }
  CHECK(encode_number(f16, 65519.9) == 0x7bff);
  CHECK(encode_number(f16, 65520) == 0x7c00);
  CHECK(encode_number(f16, -1e9, ceil) == 0xfbff);
  CHECK(encode_number(f16, -1e9, floor) == 0xfc00);
  CHECK(encode_number(f16, 0x1p-25) == 0);
  CHECK(encode_number(f16, 1e-300, ceil) == 1);
  CHECK(encode_number(e4m3, 465) == 0x7f);
  CHECK(encode_number(hif8, -40960, nearest_away) == 0xef);
  CHECK(encode_number(e2m1, -INFINITY) == 0xf);
}

TEST_CASE("64-bit integers are rounded once") {
  const uint64_t above_a_tie = (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1;
  CHECK(convert_number(f32, i64, above_a_tie) == std::bit_cast<uint32_t>(0x1.000002p60F));
  CHECK(convert_number(i64, u64, UINT64_MAX) == INT64_MAX);
  CHECK(convert_number(u64, i64, UINT64_MAX) == 0);
  CHECK(encode_number(i64, -0x1p63) == uint64_t{1} << 63);
  CHECK(encode_number(i32, 3e9) == INT32_MAX);
}

TEST_CASE("hybrid rounding takes its threshold from the low bits of the source") {
  const auto rounded = [](uint32_t bits) {
    return decode_number(hif8, convert_number(hif8, f32, bits, hybrid));
  };
  constexpr uint32_t kSeventeen = 0x41880000;  // a quarter of the way from 16 to 20
  CHECK(rounded(kSeventeen | 0x0001) == 20);
  CHECK(rounded(kSeventeen | 0x3000) == 16);
  CHECK(rounded(0x3f840001) == 1);  // small exponents round to nearest
}

TEST_CASE("f32 agrees with the host's conversion from double") {
  for (uint64_t i = 0; i < 20000; ++i) {
    const double x = std::ldexp(static_cast<double>(scramble(i) >> (10 + i % 32)),
                                static_cast<int>(i % 330) - 200);
    REQUIRE(encode_number(f32, x) == std::bit_cast<uint32_t>(static_cast<float>(x)));
  }
}

// Gives the first element that differs from convert_number, or `count`.
uint64_t first_difference(Type to, Type from, const std::vector<std::byte>& in, uint64_t count,
                          Rounding rounding, Overflow overflow) {
  std::vector<std::byte> out(bytes_of(to, count));
  convert_array(to, out.data(), from, in.data(), count, rounding, overflow);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t wanted =
        convert_number(to, from, load_element(from, in.data(), i), rounding, overflow);
    if (load_element(to, out.data(), i) != wanted) return i;
  }
  return count;
}

TEST_CASE("every SIMD target converts arrays as convert_number does") {
  constexpr uint64_t kCount = 65536 + 5;
  std::vector<std::byte> halves(2 * kCount);
  std::vector<std::byte> words(4 * kCount);
  for (uint64_t i = 0; i < kCount; ++i) {
    store_element(u16, halves.data(), i, i);
    const uint64_t tails[] = {0, 0x8000, 0x1000, scramble(i), 0x7fff};
    store_element(u32, words.data(), i, i << 16 | (tails[i % 5] & 0xffff));
  }
  test::for_each_target([&] {
    for (const Type from : {f16, bf16, e4m3, i4}) {
      CHECK(first_difference(f32, from, halves, kCount, nearest_even, Overflow::ieee) == kCount);
    }
    CHECK(first_difference(f32, i32, words, kCount, nearest_even, Overflow::ieee) == kCount);
    for (const Overflow overflow : {Overflow::ieee, Overflow::saturate}) {
      CHECK(first_difference(f16, f32, words, kCount, nearest_even, overflow) == kCount);
      CHECK(first_difference(bf16, f32, words, kCount, nearest_even, overflow) == kCount);
    }
    for (const Rounding rounding : {nearest_even, floor, ceil, trunc}) {
      CHECK(first_difference(i32, f32, words, kCount, rounding, Overflow::ieee) == kCount);
    }
  });
}

}  // namespace
}  // namespace kiln
