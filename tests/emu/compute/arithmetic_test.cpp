#include "emu/compute/arithmetic.h"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <functional>

#include "emu/compute/sorting.h"
#include "isa/support/arithmetic.h"
#include "tests/isa/numbers/each_target.h"

namespace kiln::emu::vector {
namespace {

using enum Type;
using Bytes = std::vector<std::byte>;
constexpr uint64_t kCount = 1100 + 7;

// Special values in every pairing, then numbers near 1, then any bits.
Bytes operand(Type type, uint64_t seed) {
  const double specials[] = {0.0, -0.0, 1, -1, HUGE_VAL, -HUGE_VAL, NAN, 65504, 1e-7, -1e-40};
  Bytes bytes(bytes_of(type, kCount));
  for (uint64_t i = 0; i < kCount; ++i) {
    const uint64_t random = scramble(seed * kCount + i);
    const double near = static_cast<double>(random % 2000003) / 1e5 - 10;
    store_element(type, bytes.data(), i,
                  i < 100   ? encode_number(type, specials[seed % 2 == 0 ? i % 10 : i / 10])
                  : i < 700 ? encode_number(type, near)
                            : random);
  }
  return bytes;
}

double at(Type type, const Bytes& bytes, uint64_t i) {
  return decode_number(type, load_element(type, bytes.data(), i));
}

template <class Reference>
void check_elements(Type type, const Bytes& out, Overflow overflow, Reference reference) {
  uint64_t i = 0;
  while (i < kCount && load_element(type, out.data(), i) ==
                           encode_number(type, reference(i), Rounding::nearest_even, overflow))
    ++i;
  CHECK(i == kCount);
}

double relu(double x) { return x <= 0 ? 0 : x; }
double larger(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  return a > b || (a == b && !std::signbit(a)) ? a : b;
}

TEST_CASE("binary float operations match double arithmetic on every target") {
  const std::pair<Binary, std::function<double(double, double)>> references[] = {
      {Binary::add, std::plus<>()},
      {Binary::sub, std::minus<>()},
      {Binary::mul, std::multiplies<>()},
      {Binary::div, std::divides<>()},
      {Binary::max, larger},
      {Binary::min, [](double a, double b) { return -larger(-a, -b); }},
      {Binary::add_relu, [](double a, double b) { return relu(a + b); }},
      {Binary::sub_relu, [](double a, double b) { return relu(a - b); }},
      {Binary::abs_diff, [](double a, double b) { return std::abs(a - b); }},
      {Binary::leaky_relu, [](double a, double b) { return a > 0 ? a : a * b; }}};
  test::for_each_target([&] {
    for (const Type type : {f32, f16, bf16}) {
      const Bytes a = operand(type, 0);
      const Bytes b = operand(type, 1);
      Bytes out(a.size());
      for (const auto& entry : references) {
        INFO(name_of(type), " operation ", index_of(entry.first));
        binary(entry.first, type, out.data(), a.data(), b.data(), kCount);
        check_elements(type, out, Overflow::ieee,
                       [&](uint64_t i) { return entry.second(at(type, a, i), at(type, b, i)); });
      }
      const Overflow overflow = type == f32 ? Overflow::ieee : Overflow::saturate;
      out = a;
      binary(Binary::div, type, out.data(), Input::scalar(encode_number(type, 3)), out.data(),
             kCount, {.overflow = Overflow::saturate});
      check_elements(type, out, overflow, [&](uint64_t i) { return 3 / at(type, a, i); });
    }
  });
}

TEST_CASE("unary operations, flushing and comparisons on every target") {
  test::for_each_target([] {
    for (const Type type : {f32, f16}) {
      const Bytes a = operand(type, 0);
      const Bytes b = operand(type, 1);
      Bytes out(a.size());
      const auto check = [&](Unary operation, Mode mode, auto reference) {
        INFO(name_of(type), " operation ", index_of(operation));
        unary(operation, type, out.data(), a.data(), kCount, mode);
        check_elements(type, out, Overflow::ieee,
                       [&](uint64_t i) { return reference(at(type, a, i)); });
      };
      const auto flush = [&](double x) {
        return std::abs(x) < (type == f16 ? 0x1p-14 : 0x1p-126) ? x * 0 : x;
      };
      check(Unary::abs, {}, [](double x) { return std::abs(x); });
      check(Unary::neg, {}, [](double x) { return -x; });
      check(Unary::relu, {}, relu);
      check(Unary::sqrt, {}, [](double x) { return std::sqrt(x); });
      check(Unary::rsqrt, {}, [](double x) { return 1 / std::sqrt(static_cast<float>(x)); });
      check(Unary::reciprocal, {}, [](double x) { return 1 / x; });
      check(Unary::reciprocal, {.flush_subnormals = true},
            [&](double x) { return flush(1 / flush(x)); });
      check(Unary::ln, {.flush_subnormals = true}, [&](double x) { return std::log(flush(x)); });
      for (size_t which = 0; which < 6; ++which) {
        compare(static_cast<Comparison>(which), type, out.data(), a.data(), b.data(), kCount);
        uint64_t wrong = 0;
        for (uint64_t i = 0; i < round_up(kCount, 8); ++i) {
          const double x = at(type, a, i % kCount);
          const double y = at(type, b, i % kCount);
          const bool holds[] = {x == y, x != y, (x < y), (x > y), x >= y, x <= y};
          const bool bit = (load_element(u8, out.data(), i / 8) >> i % 8 & 1) != 0;
          wrong += bit != (i < kCount && holds[which]) ? 1 : 0;
        }
        CHECK(wrong == 0);
      }
    }
  });
}

TEST_CASE("exp is within 1 ulp, with the same bits on every target") {
  std::vector<float> in = {NAN, INFINITY, -INFINITY, 0, -0.0F, 1e30F, -1e30F, 88.72283F, 88.72284F};
  for (int i = 0; i < 40000; ++i) in.push_back(-106 + static_cast<float>(i) * 0.004931F);
  std::vector<uint32_t> first;
  test::for_each_target([&] {
    std::vector<uint32_t> out(in.size());
    unary(Unary::exp, f32, reinterpret_cast<std::byte*>(out.data()),
          reinterpret_cast<const std::byte*>(in.data()), in.size());
    if (first.empty()) first = out;
    CHECK(out == first);
  });
  int64_t worst = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    const auto exact = static_cast<int64_t>(encode_number(f32, std::exp(double{in[i]})));
    worst = std::max(worst, std::abs(exact - first[i]));
  }
  CHECK(worst <= 1);
  CHECK(std::bit_cast<float>(first[3]) == 1);
  CHECK(first[2] == 0);
}

TEST_CASE("multiply-add rounds once on every target") {
  test::for_each_target([] {
    for (const Type type : {f32, f16, bf16}) {
      const Bytes a = operand(type, 0);
      const Bytes b = operand(type, 1);
      const Bytes c = operand(type, 2);
      Bytes out(a.size());
      multiply_add(type, out.data(), a.data(), b.data(), c.data(), kCount);
      check_elements(type, out, Overflow::ieee, [&](uint64_t i) {
        return std::fma(at(type, a, i), at(type, b, i), at(type, c, i));
      });
    }
    // 3 * 683 is a tie in f16, which only the tiny addend breaks.
    std::byte out[2];
    multiply_add(f16, out, Input::scalar(encode_number(f16, 3)),
                 Input::scalar(encode_number(f16, 683)), Input::scalar(1), 1);
    CHECK(decode_number(f16, load_element(f16, out, 0)) == 2050);
  });
}

double tree_sum(Type type, std::vector<double> values) {
  while (values.size() > 1) {
    std::vector<double> next;
    for (size_t i = 0; i < values.size(); i += 2) {
      const double sum = i + 1 < values.size() ? values[i] + values[i + 1] : values[i];
      next.push_back(decode_number(type, encode_number(type, sum)));
    }
    values = next;
  }
  return values[0];
}

TEST_CASE("sums follow the binary tree on every target") {
  test::for_each_target([] {
    for (const Type type : {f32, f16}) {
      const Bytes a = operand(type, 0);
      for (const uint64_t size : {1U, 2U, 7U, 64U, 100U, 199U}) {
        Bytes out(bytes_of(type, 3));
        reduce_groups(Reduction::sum, type, out.data(), a.data() + bytes_of(type, 100), 3, size);
        for (uint64_t g = 0; g < 3; ++g) {
          std::vector<double> values;
          for (uint64_t i = 0; i < size; ++i) values.push_back(at(type, a, 100 + g * size + i));
          CHECK(at(type, out, g) == tree_sum(type, values));
        }
      }
      CHECK(index_of_extreme(Reduction::max, type, a.data(), 6) == 4);
      CHECK(index_of_extreme(Reduction::min, type, a.data(), 100) == 6);
      CHECK(index_of_extreme(Reduction::min, type, a.data(), 3) == 0);
    }
  });
}

TEST_CASE("integers wrap or saturate, and nothing traps") {
  const auto apply = [](Binary operation, Type type, int64_t a, int64_t b, bool saturate = false) {
    std::byte out[8];
    binary(operation, type, out, Input::scalar(static_cast<uint64_t>(a)),
           Input::scalar(static_cast<uint64_t>(b)), 1, {.saturate_integers = saturate});
    return sign_extend(load_element(type, out, 0), bits_of(type));
  };
  CHECK(apply(Binary::add, i16, 32767, 1) == -32768);
  CHECK(apply(Binary::add, i16, 32767, 1, true) == 32767);
  CHECK(apply(Binary::sub, u8, 1, 2, true) == 0);
  CHECK(apply(Binary::mul, u64, -1, -1) == 1);
  CHECK(apply(Binary::mul, u64, -1, -1, true) == -1);
  CHECK(apply(Binary::div, i64, INT64_MIN, -1) == INT64_MIN);
  CHECK(apply(Binary::div, i32, 5, 0) == -1);
  CHECK(apply(Binary::fmod, i32, -7, 3) == -1);
  CHECK(apply(Binary::mod, i32, -7, 3) == 2);
  CHECK(apply(Binary::shift_left, i32, 1, 200) == 0);
  CHECK(apply(Binary::shift_right, i16, -5, 200) == -1);
  CHECK(apply(Binary::shift_right, u16, -1, 15) == 1);
  CHECK(apply(Binary::shift_right_round, i32, 6, 2) == 2);
}

TEST_CASE("a merge can stop at the first list that runs out") {
  const auto record = [](float score, uint64_t index) {
    return std::bit_cast<uint32_t>(score) | index << 32;
  };
  const std::vector<uint64_t> a = {record(9, 0), record(5, 1)};
  const std::vector<uint64_t> b = {record(9, 2), record(-1, 3), record(-2, 4)};
  const SortedList lists[] = {{reinterpret_cast<const std::byte*>(a.data()), 2},
                              {reinterpret_cast<const std::byte*>(b.data()), 3}};
  std::vector<uint64_t> out(5);
  const auto taken = merge_lists(f32, reinterpret_cast<std::byte*>(out.data()), lists, true);
  CHECK(taken == std::array<uint64_t, 4>{2, 1, 0, 0});
  CHECK(out == std::vector<uint64_t>{a[0], b[0], a[1], 0, 0});
}

}  // namespace
}  // namespace kiln::emu::vector
