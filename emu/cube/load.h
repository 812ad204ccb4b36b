// Loads of whole fractals, usually from L1 into L0A or L0B.
//
// Format tags describe bytes, not their use: ZN is tagged as the NZ of the transpose and NN as its
// ZZ, and `pitch` is the distance between columns of fractals in that sense.
#pragma once

#include "emu/dma/place.h"
#include "isa/layout.h"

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

// A whole matrix in NZ, ZN, ZZ or NN, with shape.c0 = c0_of(type).
struct FractalMatrix {
  Place place;
  MatrixShape shape;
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
  uint64_t boundary = 0;  // if not 0, a source address at or past it wraps round by that much
};
Payload img2col(const Img2col& request);

}  // namespace kiln::emu
