// What the expressions of a test case compute: a row-major tensor of doubles, or a text.
// Every failure in this folder is an InputError.
#pragma once

#include <memory>
#include <span>

#include "tools/tensor/shape.h"

namespace kiln::reference {

using tensor::Shape;

inline constexpr uint64_t kMaxValueElements = uint64_t{1} << 28;

// Copies share their elements.
class Value {
 public:
  Value() : Value(0.0) {}
  explicit Value(double number) : Value({}, {number}) {}
  explicit Value(std::string text) : text_(std::move(text)) {}
  Value(Shape shape, std::vector<double> numbers);

  [[nodiscard]] bool is_text() const { return numbers_ == nullptr; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] size_t rank() const { return shape_.size(); }

  // Each of these throws if the value is of another sort.
  [[nodiscard]] std::span<const double> numbers() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] uint64_t size() const;  // a whole number from 0 up
  [[nodiscard]] const std::string& text() const;

  // A text as it is, a number in its shortest form.
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] Value reshaped(Shape shape) const;

 private:
  Shape shape_;
  std::shared_ptr<const std::vector<double>> numbers_;
  std::string text_;
};

// Zeros. Throws past kMaxValueElements.
std::vector<double> allocate(const Shape& shape);

int64_t whole_number(double number);
// Counts a negative index from the end, and checks the range.
uint64_t checked_index(int64_t index, uint64_t size, std::string_view what);

using Steps = std::vector<int64_t>;
Steps steps_of(const Shape& shape);
// Element (i, j, ...) of the result is element `first + i * steps[0] + j * steps[1] + ...`.
Value view(const Value& value, const Shape& shape, const Steps& steps, int64_t first = 0);

Shape common_shape(const Shape& a, const Shape& b);
Value broadcast(const Value& value, const Shape& shape);

// A tensor seen as outer x length x inner around one axis.
struct Lanes {
  Lanes(const Shape& shape, int64_t signed_axis);

  [[nodiscard]] uint64_t at(uint64_t o, uint64_t k, uint64_t i) const {
    return (o * length + k) * inner + i;
  }

  size_t axis;
  uint64_t outer = 1;
  uint64_t length;
  uint64_t inner = 1;
};

}  // namespace kiln::reference
