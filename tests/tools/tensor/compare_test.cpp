#include "tools/tensor/compare.h"

#include <doctest/doctest.h>

#include <cmath>

namespace kiln::tensor {
namespace {

std::vector<std::byte> stored(const Spec& spec, const std::vector<double>& numbers) {
  std::vector<std::byte> content(spec.bytes());
  encode(spec, numbers, content);
  return content;
}

TEST_CASE("a NaN or an infinity matches only its own kind") {
  const Spec spec{Type::f32, {6}};
  const Comparison found =
      compare(spec, stored(spec, {NAN, NAN, 1, HUGE_VAL, HUGE_VAL, -0.0}),
              {stored(spec, {-NAN, 1, NAN, HUGE_VAL, -HUGE_VAL, 0})}, {1e9, 1e9});
  CHECK(found.wrong == 3);
  CHECK(found.first.index == 1);
}

TEST_CASE("64-bit integers are compared to the last bit") {
  const uint64_t values[] = {UINT64_MAX, UINT64_MAX - 1};
  const auto bytes = std::as_bytes(std::span(values));
  const Golden golden{{bytes.begin() + 8, bytes.end()}};
  CHECK(compare({Type::u64, {1}}, bytes.first(8), golden, {}).max_error == 1);
}

TEST_CASE("statistics skip padding and masked elements") {
  const Spec spec{Type::f16, {2, 2}, Layout::nz};
  std::vector<std::byte> got = stored(spec, {1, 2.5, 5, 9});
  got[4] = std::byte{0x7f};
  const Comparison found =
      compare(spec, got, {stored(spec, {1, 2, 3, 4}), {true, true, true, false}}, {0.25, 0});
  CHECK(found.compared == 3);
  CHECK(found.wrong == 1);
  CHECK(found.worst.at(0).index == 2);
  CHECK(found.mean_error == doctest::Approx(2.5 / 3));
}

}  // namespace
}  // namespace kiln::tensor
