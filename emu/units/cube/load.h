// Loads of whole fractals, usually from L1 into L0A or L0B.
//
// Format tags describe bytes, not their use. Every fractal order is tagged Layout::nz: ZN is the NZ
// of the transpose, and ZZ differs from NZ only in the pitch between columns of fractals.
#pragma once

#include "emu/units/dma/place.h"
#include "isa/types/layout.h"

namespace kiln::emu {

// The loops walk over units. A plain unit is one fractal. A transposed unit is a square of
// elements: one fractal of 16-bit elements, two of 8 or 32 bits, or four of 4 bits. The fractals
// of a square are stacked for elements under 16 bits, and side by side for 32 bits.
struct FractalLoad {
  Place dst;
  Place src;
  Type type = Type::f16;
  Loops loops = {};
  bool transpose = false;
  uint64_t dst_part_step = kFractalBytes;  // bytes between the fractals of a square
  uint64_t src_part_step = kFractalBytes;
  Format dst_format = {};  // type and c0 are filled in
  Format src_format = {};
};
Payload load_fractals(const FractalLoad& request);

// Fractal (i, j) of a matrix as stored is i * row_step + j * col_step bytes from `place`.
struct FractalGrid {
  Place place;
  uint64_t rows = 0;  // in fractals
  uint64_t cols = 0;
  uint64_t row_step = kFractalBytes;
  uint64_t col_step = kFractalBytes;
};

// The grids have one size, unless `transpose`. Then the part of `dst` that `src` does not cover
// becomes 0.
struct GridLoad {
  FractalGrid dst;
  FractalGrid src;
  Type type = Type::f16;
  bool transpose = false;
};
Payload load_grid(const GridLoad& request);

// The action of load_grid, on host bytes.
void move_grid(const GridLoad& request, std::byte* dst, const std::byte* src);

// A whole matrix in NZ, ZN, ZZ or NN, with shape.c0 = c0_of(type).
struct FractalMatrix {
  Place place;
  MatrixShape shape;

  [[nodiscard]] bool mirrored() const {
    return shape.layout == Layout::zn || shape.layout == Layout::nn;
  }
  // The fractals that hold a window of the matrix.
  [[nodiscard]] FractalGrid window(uint64_t row, uint64_t col, uint64_t rows, uint64_t cols) const;
};

// dst(r, c) = src(row + r, col + c) for a window of rows x cols, widened to whole fractals as far
// as both matrices reach. Any two fractal layouts will do: for the transpose of a matrix, describe
// its bytes with rows and cols swapped and the mirrored layout (NZ and ZN, ZZ and NN). Throws an
// `align` Fault unless the window starts on a fractal of the source.
struct Extract {
  FractalMatrix dst;
  FractalMatrix src;
  Type type = Type::f16;
  uint64_t row = 0;
  uint64_t col = 0;
  uint64_t rows = 0;
  uint64_t cols = 0;
};
Payload extract(const Extract& request);

// A window of the matrix that a convolution makes of an NC1HWC0 map: row ho * Wo + wo, column
// ((c1 * filter.h + kh) * filter.w + kw) * C0 + c0. Writes whole fractals. Rows past the last
// output position get the padding value.
struct Img2col {
  struct Pair {
    uint64_t h = 1;
    uint64_t w = 1;
  };
  FractalMatrix dst;  // holds the window at (0, 0); for its transpose, use a mirrored layout
  Place src;
  Type type = Type::f16;
  Pair map = {};
  uint64_t channels = 0;  // those beyond a multiple of C0 form a last, narrower plane
  Pair filter = {};
  Pair stride = {};
  Pair dilation = {};
  uint64_t pad_left = 0;
  uint64_t pad_right = 0;
  uint64_t pad_top = 0;
  uint64_t pad_bottom = 0;
  uint64_t pad_value = 0;
  uint64_t row = 0;
  uint64_t col = 0;
  uint64_t rows = 0;
  uint64_t cols = 0;
  // More windows, `repeat_stride` fractals apart in the source and side by side in `dst`.
  uint64_t repeats = 1;
  uint64_t repeat_stride = 0;
  bool repeat_along_cols = false;
  uint64_t dst_pitch = 0;  // if not 0, overrides that of an NZ or ZN destination
  uint64_t boundary = 0;   // if not 0, a source address at or past it wraps round by that much
};
Payload img2col(const Img2col& request);

}  // namespace kiln::emu
