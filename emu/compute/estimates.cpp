#include "emu/compute/estimates.h"

#include <cmath>
#include <vector>

#include "isa/numbers/convert.h"

namespace kiln::emu::vector {
namespace {

// Both take the middle of the interval that the operand's leading bits select, and round the exact
// result there to 9 bits.
float reciprocal_estimate(float x) {
  int exponent = 0;
  const double steps = std::floor(std::frexp(std::fabs(double{x}), &exponent) * 512);
  const double result = std::round(256 * 512 / (steps + 0.5));
  return std::copysign(static_cast<float>(std::ldexp(result, -8 - exponent)), x);
}

float root_estimate(float x) {
  int exponent = 0;
  double middle = (std::floor(std::frexp(double{x}, &exponent) * 256) + 0.5) / 256;
  if (exponent % 2 != 0) {
    middle /= 2;
    ++exponent;
  }
  return static_cast<float>(std::ldexp(std::round(256 / std::sqrt(middle)), -8 - exponent / 2));
}

}  // namespace

void estimate(Unary operation, Type type, std::byte* out, const std::byte* in, uint64_t count,
              Mode mode) {
  std::vector<float> operands(count);
  std::vector<float> results(count);
  const auto bytes = [](std::vector<float>& values) {
    return reinterpret_cast<std::byte*>(values.data());
  };
  convert_array(Type::f32, bytes(operands), type, in, count);
  unary(operation, Type::f32, bytes(results), bytes(operands), count, mode);
  for (uint64_t i = 0; i < count; ++i) {
    if (!std::isnormal(results[i])) continue;
    results[i] =
        operation == Unary::rsqrt ? root_estimate(operands[i]) : reciprocal_estimate(operands[i]);
  }
  convert_array(type, out, Type::f32, bytes(results), count, Rounding::nearest_even, mode.overflow);
}

}  // namespace kiln::emu::vector
