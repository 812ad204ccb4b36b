#include "emu/units/cube/mad.h"

#include <doctest/doctest.h>

#include <bit>
#include <cfloat>
#include <cmath>

#include "isa/types/layout.h"
#include "tests/support/payload_bench.h"

namespace kiln::emu {
namespace {

using test::PayloadBench;

// Replaces noise, whose exponents are all over the place, by numbers whose sums round.
void tame(PayloadBench& bench, Space space, Type type, uint64_t count) {
  if (is_integer(type) || bits_of(type) == 4) return;
  for (uint64_t i = 0; i < count; ++i) {
    const double value = static_cast<double>(bench.random(1 << 24)) / (1 << 22) - 2;
    store_element(type, bench.at({space, 0}), i, encode_number(type, value));
  }
}

// The lines of an operand along k, with their scales applied.
std::vector<float> lines_of(const PayloadBench& bench, const Mad& request, bool is_a) {
  const Type type = is_a ? request.a_type : request.b_type;
  const uint64_t count = is_a ? request.m : request.n;
  const Layout layout = is_a ? (request.gemv ? Layout::nd : request.a_layout) : Layout::nz;
  const MatrixShape shape{layout, count, request.k, c0_of(type)};
  const std::byte* data = bench.at({is_a ? Space::l0a : Space::l0b, 0});
  const std::byte* scales = bench.at({is_a ? Space::l0a_scale : Space::l0b_scale, 0});
  std::vector<float> lines;
  for (uint64_t i = 0; i < count; ++i) {
    for (uint64_t k = 0; k < request.k; ++k) {
      double value = decode_number(type, load_element(type, data, shape.offset(i, k)));
      if (request.mx) {
        const uint64_t at = (i / 16 * (request.k / 64) + k / 64) * 32 + i % 16 * 2 + k / 32 % 2;
        value = std::ldexp(value, std::to_integer<int>(scales[at]) - 127);
      }
      if (request.hf32_mantissa_bits != 0) {
        int exponent = 0;
        const double fraction = std::frexp(value, &exponent);
        value = std::ldexp(std::nearbyint(fraction * 2048), exponent - 11);
      }
      lines.push_back(static_cast<float>(value));
    }
  }
  return lines;
}

void check_against_reference(PayloadBench& bench, const Mad& request) {
  const std::vector<float> a = lines_of(bench, request, true);
  const std::vector<float> b = lines_of(bench, request, false);
  const MatrixShape shape{Layout::nz, request.m, request.n, 16};
  const auto result = [&](uint64_t i) {
    return static_cast<uint32_t>(load_element(Type::u32, bench.at({Space::l0c, 0}),
                                              shape.offset(i / request.n, i % request.n)));
  };
  std::vector<uint32_t> expected;
  for (uint64_t i = 0; i < request.m * request.n; ++i) {
    uint32_t start = request.start == MadStart::accumulate ? result(i) : 0;
    if (request.start == MadStart::bias) {
      start =
          static_cast<uint32_t>(load_element(Type::u32, bench.at({Space::bt, 0}), i % request.n));
    }
    float sum = std::bit_cast<float>(start);
    int64_t exact = static_cast<int32_t>(start);
    const float* row = &a[i / request.n * request.k];
    const float* col = &b[i % request.n * request.k];
    for (uint64_t k = 0; k < request.k; ++k) {
      sum = std::fma(row[k], col[k], sum);
      if (is_integer(request.a_type)) exact += static_cast<int64_t>(row[k] * col[k]);
    }
    if (request.overflow == Overflow::saturate) {
      sum = std::isnan(sum) ? 0 : std::clamp(sum, -FLT_MAX, FLT_MAX);
    }
    expected.push_back(is_integer(request.a_type)
                           ? static_cast<uint32_t>(std::clamp<int64_t>(exact, INT32_MIN, INT32_MAX))
                           : std::bit_cast<uint32_t>(std::isnan(sum) ? NAN : sum));
  }
  test::for_each_simd_target([&] {
    const auto before = bench.copy_of(Space::l0c);
    bench.run(mad(request));
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < expected.size(); ++i) wrong += result(i) != expected[i] ? 1U : 0U;
    CHECK_MESSAGE(wrong == 0, name_of(request.a_type), " ", request.m, "x", request.n, "x",
                  request.k);
    std::copy(before.begin(), before.end(), bench.at({Space::l0c, 0}));
  });
}

TEST_CASE("every type gives the bits of ascending fused sums") {
  PayloadBench bench;
  for (const Type type :
       {Type::f16, Type::bf16, Type::f32, Type::i8, Type::i4, Type::e4m3, Type::hif8}) {
    const Type b_type = type == Type::e4m3 ? Type::e5m2 : type;
    tame(bench, Space::l0a, type, 48 * 96);
    tame(bench, Space::l0b, b_type, 112 * 96);
    tame(bench, Space::l0c, accumulator_of(type), 48 * 112);
    tame(bench, Space::bt, accumulator_of(type), 112);
    for (const MadStart start : {MadStart::zero, MadStart::accumulate, MadStart::bias}) {
      Mad request{.a_type = type,
                  .b_type = b_type,
                  .m = 1 + bench.random(40),
                  .n = 1 + bench.random(112),
                  .k = 1 + bench.random(80),
                  .a_layout = bench.random(2) == 0 ? Layout::zz : Layout::nz,
                  .start = start};
      check_against_reference(bench, request);
      if (start != MadStart::bias) continue;
      request.m = 1;
      request.gemv = true;
      if (type == Type::f32) request.hf32_mantissa_bits = 10;
      check_against_reference(bench, request);
    }
  }
}

TEST_CASE("infinities and NaNs saturate or stay") {
  PayloadBench bench;
  for (const Overflow overflow : {Overflow::saturate, Overflow::ieee}) {
    for (const Type type : {Type::f16, Type::bf16}) {
      check_against_reference(
          bench, {.a_type = type, .b_type = type, .m = 32, .n = 48, .k = 16, .overflow = overflow});
    }
  }
}

TEST_CASE("long int8 sums are exact and saturate") {
  PayloadBench bench;
  for (uint64_t i = 0; i < 16 * 4096; ++i) {
    bench.at({Space::l0a, 0})[i] = bench.at({Space::l0b, 0})[i] = std::byte(i % 7 == 0 ? 127 : 129);
  }
  store_element(Type::i32, bench.at({Space::l0c, 0}), 0, INT32_MAX - 5);
  check_against_reference(bench, {.a_type = Type::i8,
                                  .b_type = Type::i8,
                                  .m = 2,
                                  .n = 3,
                                  .k = 4095,
                                  .start = MadStart::accumulate});
}

TEST_CASE("MX products scale groups of 32") {
  PayloadBench bench;
  for (const Space space : {Space::l0a_scale, Space::l0b_scale}) {
    for (uint64_t i = 0; i < 512; ++i) bench.at({space, 0})[i] = std::byte(120 + bench.random(14));
  }
  for (const auto& [a, b] : {std::pair{Type::e2m1, Type::e1m2}, {Type::e5m2, Type::e4m3}}) {
    tame(bench, Space::l0a, a, 32 * 128);
    tame(bench, Space::l0b, b, 48 * 128);
    check_against_reference(
        bench,
        {.a_type = a, .b_type = b, .m = 20, .n = 40, .k = 128, .a_layout = Layout::nz, .mx = true});
  }
}

TEST_CASE("products refuse what the chip would stop on") {
  using test::fault_of;
  CHECK(fault_of([] { mad({.c = 512, .m = 16, .n = 16, .k = 16}); }) ==
        "align: l0c address 0x200 is not a multiple of 1024 bytes");
  CHECK(fault_of([] { mad({.b_type = Type::bf16, .m = 16, .n = 16, .k = 16}); }) ==
        "unsupported: the Cube has no product of f16 and bf16");
  CHECK(fault_of([] {
          mad({.a_type = Type::e4m3, .b_type = Type::e4m3, .m = 16, .n = 16, .k = 32, .mx = true});
        }) == "align: k is 32, but an MX product needs a multiple of 64");
  CHECK(mad({.m = 16, .n = 16, .k = 0}).accesses.empty());
}

}  // namespace
}  // namespace kiln::emu
