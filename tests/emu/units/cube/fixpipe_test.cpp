#include "emu/units/cube/fixpipe.h"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>

#include "isa/types/layout.h"
#include "tests/support/payload_bench.h"

namespace kiln::emu {
namespace {

using test::PayloadBench;

constexpr uint64_t kRows = 21;
constexpr uint64_t kSourceRows = 32;

uint64_t reference(const Fixpipe& request, double value) {
  if (request.activation == Activation::relu) value = std::max(value, 0.0);
  if (request.scaling == Scaling::none) return encode_number(request.dst_type, value);
  if (is_float(request.dst_type)) return encode_number(request.dst_type, value * 0.375);
  return encode_number(request.dst_type,
                       std::nearbyint(std::clamp(value * 0.375, -256.0, 255.0)) - 3);
}

void check(PayloadBench& bench, Fixpipe request) {
  const Type type = request.dst_type;
  request.dst = bench.gm();
  request.m = kRows;
  request.n = request.layout == Layout::nz ? 48 : 41;
  request.src_rows = kSourceRows;
  request.dst_step = bytes_of(type, request.layout == Layout::nz ? 800 : 50);
  // The low bits of the scale must be dropped.
  const uint64_t parameter = (std::bit_cast<uint32_t>(0.375F) | 0x1fff) | uint64_t{512 - 3} << 37;
  request.parameter = request.scaling == Scaling::scalar ? parameter : 0;
  auto expected = bench.copy_of(Space::gm);
  for (uint64_t c = 0; c < request.n; ++c) {
    store_element(Type::u64, bench.at({Space::fb, 0}), c, parameter);
    for (uint64_t r = 0; r < kRows; ++r) {
      const double value = static_cast<double>(bench.random(2001)) - 1000;
      store_element(request.src_type, bench.at({Space::l0c, 0}),
                    (c / 16 * kSourceRows + r) * 16 + c % 16,
                    encode_number(request.src_type, value));
      const uint64_t c0 = bits_of(type) == 8 ? 32 : (request.split_channels ? 8 : 16);
      uint64_t at = c / c0 * 800 + r * (c0 == 32 && c >= 32 ? 16 : c0) + c % c0;
      if (request.layout != Layout::nz) at = request.layout == Layout::nd ? r * 50 + c : c * 50 + r;
      store_element(type, expected.data(), at, reference(request, value));
    }
  }
  bench.run(fixpipe(request));
  CHECK_MESSAGE(bench.copy_of(Space::gm) == expected, name_of(type), " ", name_of(request.layout));
}

TEST_CASE("Fixpipe converts into every layout, on every target") {
  test::for_each_simd_target([] {
    PayloadBench bench;
    for (const Layout layout : {Layout::nd, Layout::dn, Layout::nz}) {
      check(bench, {.layout = layout});
      check(bench, {.dst_type = Type::bf16, .layout = layout, .activation = Activation::relu});
      check(bench, {.dst_type = Type::i8, .layout = layout, .scaling = Scaling::per_column});
    }
    check(bench, {.layout = Layout::nz, .split_channels = true});
    check(bench, {.dst_type = Type::f16});
    check(bench, {.dst_type = Type::i32, .src_type = Type::i32, .activation = Activation::relu});
    check(bench, {.dst_type = Type::f16, .src_type = Type::i32, .scaling = Scaling::scalar});
    check(bench, {.dst_type = Type::u8, .src_type = Type::i32, .scaling = Scaling::scalar});
    check(bench, {.dst_type = Type::e4m3, .scaling = Scaling::scalar});
  });
}

TEST_CASE("Fixpipe names a conversion that it lacks") {
  CHECK(test::fault_of([] { fixpipe({.dst_type = Type::i8, .m = 16, .n = 16}); }) ==
        "unsupported: Fixpipe cannot turn f32 into i8 without a scale");
  CHECK(test::fault_of([] { fixpipe_to_both({.m = 15, .n = 16}, Halves::rows, 0); }) ==
        "align: 15 x 16 results cannot be halved by rows");
}

}  // namespace
}  // namespace kiln::emu
