#include "tools/cases/reference/value.h"

#include <fmt/core.h>

#include <cmath>

#include "isa/support/error.h"

namespace kiln::reference {

using tensor::element_count;
using tensor::format_shape;

Value::Value(Shape shape, std::vector<double> numbers)
    : shape_(std::move(shape)),
      numbers_(std::make_shared<const std::vector<double>>(std::move(numbers))) {}

std::span<const double> Value::numbers() const {
  if (is_text()) throw InputError(fmt::format("expected a number, not the text '{}'", text_));
  return *numbers_;
}

double Value::number() const {
  if (numbers().size() != 1) {
    throw InputError(fmt::format("expected one number, not a {} tensor", format_shape(shape_)));
  }
  return numbers()[0];
}

int64_t Value::integer() const { return whole_number(number()); }

uint64_t Value::size() const {
  const int64_t value = integer();
  if (value < 0) throw InputError(fmt::format("expected a number from 0 up, not {}", value));
  return static_cast<uint64_t>(value);
}

const std::string& Value::text() const {
  if (!is_text()) throw InputError("expected a name or a text, not a number");
  return text_;
}

std::string Value::to_string() const { return is_text() ? text_ : fmt::format("{}", number()); }

Value Value::reshaped(Shape shape) const {
  if (element_count(shape) != numbers().size()) {
    throw InputError(fmt::format("a {} tensor has {} elements, and cannot take the shape {}",
                                 format_shape(shape_), numbers().size(), format_shape(shape)));
  }
  Value result = *this;
  result.shape_ = std::move(shape);
  return result;
}

std::vector<double> allocate(const Shape& shape) {
  uint64_t span = 1;  // an empty tensor's other sizes still bound loops
  const uint64_t count = element_count(shape);
  for (const uint64_t size : shape) span *= std::max<uint64_t>(size, 1);
  if (span > kMaxValueElements) {
    throw InputError(fmt::format(
        "a {} tensor is too large for an expression (the limit is {} elements); use a file",
        format_shape(shape), kMaxValueElements));
  }
  return std::vector<double>(count);
}

int64_t whole_number(double number) {
  if (!(std::abs(number) <= 0x1p53) || number != std::trunc(number)) {
    throw InputError(fmt::format("expected a whole number up to 2^53, not {}", number));
  }
  return static_cast<int64_t>(number);
}

uint64_t checked_index(int64_t index, uint64_t size, std::string_view what) {
  const auto count = static_cast<int64_t>(size);
  if (index < -count || index >= count) {
    throw InputError(fmt::format("{} {} is out of range; there are {}", what, index, size));
  }
  return static_cast<uint64_t>(index < 0 ? index + count : index);
}

Steps steps_of(const Shape& shape) {
  Steps steps(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) {
    steps[axis - 1] = steps[axis] * static_cast<int64_t>(shape[axis]);
  }
  return steps;
}

Value view(const Value& value, const Shape& shape, const Steps& steps, int64_t first) {
  const std::span<const double> source = value.numbers();
  std::vector<double> result = allocate(shape);
  Shape index(shape.size(), 0);
  for (double& number : result) {
    number = source[static_cast<size_t>(first)];
    for (size_t axis = shape.size(); axis-- > 0;) {
      first += steps[axis];
      if (++index[axis] < shape[axis]) break;
      first -= steps[axis] * static_cast<int64_t>(shape[axis]);
      index[axis] = 0;
    }
  }
  return {shape, std::move(result)};
}

Shape common_shape(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    uint64_t& size = result[result.size() - shorter.size() + axis];
    if (size == 1) size = shorter[axis];
    if (shorter[axis] != size && shorter[axis] != 1) {
      throw InputError(fmt::format("shapes {} and {} do not broadcast together", format_shape(a),
                                   format_shape(b)));
    }
  }
  return result;
}

Value broadcast(const Value& value, const Shape& shape) {
  if (value.shape() == shape) return value;
  if (common_shape(value.shape(), shape) != shape) {
    throw InputError(fmt::format("shape {} does not broadcast to {}", format_shape(value.shape()),
                                 format_shape(shape)));
  }
  Steps steps = steps_of(value.shape());
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    if (value.shape()[axis] == 1) steps[axis] = 0;
  }
  steps.insert(steps.begin(), shape.size() - steps.size(), 0);
  return view(value, shape, steps);
}

Lanes::Lanes(const Shape& shape, int64_t signed_axis)
    : axis(checked_index(signed_axis, shape.size(), "axis")), length(shape[axis]) {
  for (size_t i = 0; i < axis; ++i) outer *= shape[i];
  for (size_t i = axis + 1; i < shape.size(); ++i) inner *= shape[i];
}

}  // namespace kiln::reference
