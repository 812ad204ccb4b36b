#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "isa/support/error.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

// In [0, 1), and a function of the seed and the position alone.
double draw(const Call& call, uint64_t position) {
  return static_cast<double>(scramble(call.seed + scramble(position)) >> 11) * 0x1p-53;
}

Value generate(const Call& call, const std::function<double(uint64_t)>& element) {
  const Shape shape = call.wanted_shape();
  std::vector<double> result = allocate(shape);
  for (uint64_t i = 0; i < result.size(); ++i) result[i] = element(i);
  return {shape, std::move(result)};
}

Value uniform(const Call& call) {
  const double low = call.number(0, 0);
  const double width = call.number(1, 1) - low;
  return generate(call, [&](uint64_t i) { return low + width * draw(call, i); });
}

Value normal(const Call& call) {
  const double mean = call.number(0, 0);
  const double deviation = call.number(1, 1);
  return generate(call, [&](uint64_t i) {
    const double radius = std::sqrt(-2 * std::log(1 - draw(call, 2 * i)));
    return mean + deviation * radius * std::cos(2 * std::numbers::pi * draw(call, 2 * i + 1));
  });
}

Value integers(const Call& call) {
  const auto low = static_cast<double>(call[0].integer());
  const auto high = static_cast<double>(call[1].integer());
  if (high <= low) throw InputError(fmt::format("no integer is from {} and below {}", low, high));
  return generate(call, [&](uint64_t i) { return low + std::floor((high - low) * draw(call, i)); });
}

Value permutation(const Call& call) {
  const Shape shape = call.wanted_shape();
  std::vector<double> result = allocate(shape);
  std::iota(result.begin(), result.end(), 0.0);
  for (uint64_t i = 1; i < result.size(); ++i) {
    std::swap(result[i], result[scramble(call.seed + scramble(i)) % (i + 1)]);
  }
  return {shape, std::move(result)};
}

}  // namespace

std::vector<double> Call::rest_numbers() const {
  std::vector<double> numbers;
  for (const Value& value : rest) {
    numbers.insert(numbers.end(), value.numbers().begin(), value.numbers().end());
  }
  return numbers;
}

Shape Call::wanted_shape() const {
  if (rest.empty() && shape != nullptr) return *shape;
  if (rest.empty()) {
    throw InputError("no shape is known here; give one, as in uniform(0, 1, [4, 8]) or iota(4)");
  }
  Shape sizes;
  for (const double size : rest_numbers()) sizes.push_back(Value(size).size());
  return sizes;
}

void add_generators(Functions& table) {
  table["uniform"] = {"low? high? ...", uniform};
  table["normal"] = {"mean? deviation? ...", normal};
  table["integers"] = {"low high ...", integers};
  table["permutation"] = {"...", permutation};
  table["iota"] = {"...", [](const Call& call) {
                     return generate(call, [](uint64_t i) { return static_cast<double>(i); });
                   }};
  table["zeros"] = {"...",
                    [](const Call& call) { return generate(call, [](uint64_t) { return 0.0; }); }};
  table["ones"] = {"...",
                   [](const Call& call) { return generate(call, [](uint64_t) { return 1.0; }); }};
}

}  // namespace kiln::reference
