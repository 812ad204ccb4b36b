#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/types/layout.h"

namespace kiln::tensor {

using Shape = std::vector<uint64_t>;

inline constexpr size_t kMaxRank = 32;
inline constexpr uint64_t kMaxElements = uint64_t{1} << 40;

// Throws InputError past kMaxElements or kMaxRank.
uint64_t element_count(const Shape& shape);

// Like "128x256".
std::optional<Shape> parse_shape(std::string_view text);
std::string format_shape(const Shape& shape);

// Like "[3, 17]".
std::string format_index(const Shape& shape, uint64_t flat);

// Throws InputError, which lists the types.
Type parse_type(std::string_view name);

// What a buffer holds. The layout applies to the last two dimensions.
struct Spec {
  Type type = Type::none;  // none: plain bytes, which `shape` counts
  Shape shape = {};
  Layout layout = Layout::nd;
  uint64_t c0 = 0;  // 0: the type's own

  [[nodiscard]] Type element_type() const { return type == Type::none ? Type::u8 : type; }
  [[nodiscard]] uint64_t elements() const { return element_count(shape); }
  [[nodiscard]] uint64_t stored_elements() const;
  [[nodiscard]] uint64_t bytes() const { return bytes_of(element_type(), stored_elements()); }
  // Where the element with this row-major index is stored.
  [[nodiscard]] uint64_t position(uint64_t index) const {
    return layout == Layout::nd ? index : fractal_position(index);
  }
  // Like "f16 128x256".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] MatrixShape matrix() const;
  [[nodiscard]] uint64_t fractal_position(uint64_t index) const;
};

}  // namespace kiln::tensor
