#include "tools/tensor/shape.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"

namespace kiln::tensor {

uint64_t element_count(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    throw InputError(
        fmt::format("{} dimensions are too many; the limit is {}", shape.size(), kMaxRank));
  }
  uint64_t count = 1;
  bool empty = false;
  for (const uint64_t size : shape) {
    empty |= size == 0;
    if (__builtin_mul_overflow(count, std::max<uint64_t>(size, 1), &count) ||
        count > kMaxElements) {
      throw InputError(fmt::format("shape {} is too large; the limit is {} elements",
                                   format_shape(shape), kMaxElements));
    }
  }
  return empty ? 0 : count;
}

std::optional<Shape> parse_shape(std::string_view text) {
  Shape shape;
  const std::string lower = lower_case(text);
  for (const std::string_view piece : split(lower, 'x')) {
    const auto size = parse_whole<uint64_t>(piece);
    if (!size) return std::nullopt;
    shape.push_back(*size);
  }
  if (shape.empty()) return std::nullopt;
  return shape;
}

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const uint64_t size : shape) text += fmt::format("{}{}", text.empty() ? "" : "x", size);
  return text.empty() ? "scalar" : text;
}

std::string format_index(const Shape& shape, uint64_t flat) {
  std::string text;
  for (size_t axis = shape.size(); axis-- > 0;) {
    text = fmt::format("{}{}{}", flat % shape[axis], text.empty() ? "" : ", ", text);
    flat /= shape[axis];
  }
  return "[" + text + "]";
}

Type parse_type(std::string_view name) {
  const auto type = parse_name<Type>(lower_case(name));
  if (type && *type != Type::none) return *type;
  std::string known;
  for (size_t i = 1; i < kTypeCount; ++i) known += fmt::format(" {}", names_of<Type>()[i]);
  throw InputError(fmt::format("'{}' is not a type; the types are{}", name, known));
}

MatrixShape Spec::matrix() const {
  const size_t rank = shape.size();
  return {layout, rank > 1 ? shape[rank - 2] : 1, rank > 0 ? shape[rank - 1] : 1,
          c0 != 0 ? c0 : c0_of(element_type())};
}

uint64_t Spec::stored_elements() const {
  const uint64_t count = elements();
  if (layout == Layout::nd || count == 0) return count;
  const MatrixShape one = matrix();
  return count / (one.rows * one.cols) * one.elements();
}

uint64_t Spec::fractal_position(uint64_t index) const {
  const MatrixShape one = matrix();
  const uint64_t row = index / one.cols;
  return row / one.rows * one.elements() + one.offset(row % one.rows, index % one.cols);
}

std::string Spec::describe() const {
  if (type == Type::none) return fmt::format("{} bytes", elements());
  return fmt::format("{} {}{}{}", name_of(type), format_shape(shape),
                     layout == Layout::nd ? "" : " ", layout == Layout::nd ? "" : name_of(layout));
}

}  // namespace kiln::tensor
