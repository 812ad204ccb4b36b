// The layouts of a matrix, or of a batch of matrices.
#pragma once

#include "ascendc/common.h"

namespace kiln::te {

// A matrix is a run of lines: its rows, or its columns if `kByColumns`. With `kFractal`, the lines
// are cut into pieces of C0 elements, and the pieces at one position of all lines lie together.
template <bool kFractal, bool kByColumns>
struct Pattern {
  static constexpr bool fractal = kFractal;
  static constexpr bool by_columns = kByColumns;
};

// A position or an extent, without and with a batch.
struct Plane {
  uint32_t rows;
  uint32_t cols;
};
struct Stack {
  uint32_t batch;
  Plane plane;
};

constexpr Stack stack_of(Plane plane, uint32_t batch) { return {batch, plane}; }
constexpr Stack stack_of(Stack stack, uint32_t) { return stack; }

template <class Form, uint32_t kC0, bool kBatched>
struct Layout {
  static constexpr bool fractal = Form::fractal;
  static constexpr bool by_columns = Form::by_columns;
  static constexpr uint32_t c0 = kC0;
  using Point = std::conditional_t<kBatched, Stack, Plane>;

  uint32_t batch;
  uint32_t lines;
  uint32_t length;  // of a line
  uint32_t pitch;   // elements from line to line, or for fractals the lines that there is room for
  uint64_t matrix_stride;

  constexpr uint32_t rows() const { return by_columns ? length : lines; }
  constexpr uint32_t cols() const { return by_columns ? lines : length; }
  constexpr uint64_t Size() const { return uint64_t{batch} * lines * length; }

  // In elements.
  constexpr uint64_t operator()(Point point) const {
    const auto [matrix, at] = stack_of(point, 0);
    const uint64_t line = by_columns ? at.cols : at.rows;
    const uint64_t along = by_columns ? at.rows : at.cols;
    return matrix * matrix_stride +
           (fractal ? (along / kC0 * pitch + line) * kC0 + along % kC0 : line * pitch + along);
  }

  // Fractal layouts hold whole fractals.
  constexpr Layout resized(Stack size) const {
    const uint32_t count = by_columns ? size.plane.cols : size.plane.rows;
    const uint32_t along = by_columns ? size.plane.rows : size.plane.cols;
    return {size.batch, AscendC::AlignUp(count, fractal ? 16 : 1),
            AscendC::AlignUp(along, fractal ? kC0 : 1), pitch, matrix_stride};
  }

  // What there is of `shape` from `start` on.
  constexpr Layout slice(Point start, Stack shape) const {
    const auto [matrix, at] = stack_of(start, 0);
    const auto cut = [](uint32_t wanted, uint32_t whole, uint32_t first) {
      return first < whole ? AscendC::Std::min(wanted, whole - first) : 0;
    };
    return resized(
        {cut(shape.batch, batch, matrix),
         {cut(shape.plane.rows, rows(), at.rows), cut(shape.plane.cols, cols(), at.cols)}});
  }

  static constexpr Layout packed(Stack size) {
    Layout layout = Layout{}.resized(size);
    layout.pitch = fractal ? layout.lines : layout.length;
    layout.matrix_stride = uint64_t{layout.lines} * layout.length;
    return layout;
  }
};

// From an element type, an integral constant, or a trait with C0_ELEMENT.
template <class Trait>
constexpr uint32_t c0_of() {
  if constexpr (type_of<Trait> != Type::none) {
    return 256 / bits_of<Trait>;
  } else if constexpr (std::is_convertible_v<Trait, uint32_t>) {
    return Trait::value;
  } else {
    return Trait::C0_ELEMENT;
  }
}

}  // namespace kiln::te

namespace AscendC::Std {
template <size_t kValue>
using Int = integral_constant<size_t, kValue>;
}  // namespace AscendC::Std

namespace AscendC::Te {

struct NDLayoutPtn : kiln::te::Pattern<false, false> {};
struct DNLayoutPtn : kiln::te::Pattern<false, true> {};
struct NDExtLayoutPtn : NDLayoutPtn {};
struct DNExtLayoutPtn : DNLayoutPtn {};
struct NZLayoutPtn : kiln::te::Pattern<true, false> {};
struct ZNLayoutPtn : kiln::te::Pattern<true, true> {};

using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;

template <class T>
inline constexpr size_t C0_ELEMENT = kiln::te::c0_of<T>();

template <class T = uint16_t>
struct LayoutTraitDefault {
  static constexpr size_t C0_ELEMENT = kiln::te::c0_of<T>();
};

constexpr kiln::te::Plane MakeShape(uint32_t rows, uint32_t cols) { return {rows, cols}; }
constexpr kiln::te::Stack MakeShape(uint32_t batch, kiln::te::Plane each) { return {batch, each}; }
constexpr kiln::te::Plane MakeCoord(uint32_t row, uint32_t col) { return {row, col}; }
constexpr kiln::te::Stack MakeCoord(uint32_t matrix, kiln::te::Plane at) { return {matrix, at}; }

template <class Form, size_t kC0>
constexpr auto MakeFrameLayout(uint32_t rows, uint32_t cols) {
  return kiln::te::Layout<Form, kC0, false>::packed({1, {rows, cols}});
}
template <class Form, size_t kC0>
constexpr auto MakeFrameLayout(uint32_t batch, uint32_t rows, uint32_t cols) {
  return kiln::te::Layout<Form, kC0, true>::packed({batch, {rows, cols}});
}
template <class Form, class Trait = _16, class... Sizes>
constexpr auto MakeFrameLayout(Sizes... sizes) {
  return MakeFrameLayout<Form, kiln::te::c0_of<Trait>()>(sizes...);
}

}  // namespace AscendC::Te
