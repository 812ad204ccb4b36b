// Where the elements of a matrix lie. In a fractal layout the first letter is the order of the
// fractals and the second the order inside one: z is row by row, n is column by column.
#pragma once

#include "isa/support/arithmetic.h"
#include "isa/types/types.h"

namespace kiln {

inline constexpr uint64_t kFractalRows = 16;

// Elements along the contiguous side of a fractal. L0C uses 16 whatever the type.
constexpr uint64_t c0_of(Type type) { return kBlockBytes * 8 / bits_of(type); }

struct MatrixShape {
  Layout layout = Layout::nd;
  uint64_t rows = 0;
  uint64_t cols = 0;
  uint64_t c0 = 16;

  // In elements.
  [[nodiscard]] constexpr uint64_t offset(uint64_t r, uint64_t c) const {
    switch (layout) {
      case Layout::dn:
        return c * rows + r;
      case Layout::nz:
        return (c / c0 * round_up(rows, kFractalRows) + r) * c0 + c % c0;
      case Layout::zz:
        return ((r / kFractalRows * ceil_div(cols, c0) + c / c0) * kFractalRows +
                r % kFractalRows) *
                   c0 +
               c % c0;
      case Layout::zn:
        return MatrixShape{Layout::nz, cols, rows, c0}.offset(c, r);
      case Layout::nn:
        return MatrixShape{Layout::zz, cols, rows, c0}.offset(c, r);
      default:
        return r * cols + c;
    }
  }

  // With the padding to whole fractals.
  [[nodiscard]] constexpr uint64_t elements() const {
    switch (layout) {
      case Layout::nz:
      case Layout::zz:
        return round_up(rows, kFractalRows) * round_up(cols, c0);
      case Layout::zn:
      case Layout::nn:
        return round_up(rows, c0) * round_up(cols, kFractalRows);
      default:
        return rows * cols;
    }
  }
};

}  // namespace kiln
