// The inner loops of the Cube path, compiled for several instruction sets and chosen at run time.
// Every one of them gives the same bits.
#pragma once

#include <cstddef>

#include "emu/compute/loop.h"
#include "isa/types/types.h"

namespace kiln::emu::simd {

// Floats in a 16 x 16 tile.
inline constexpr uint64_t kTile = 256;

// Copies a block for each step of the two loops.
void copy_blocks(std::byte* dst, const std::byte* src, Loop rows, Loop cols);

// The same for the 64-byte rows of L0C, into rows of a matrix.
void copy_accumulator_rows(std::byte* dst, const std::byte* src, Loop rows, Loop cols);

// Transposes a fractal of 16-bit elements.
void transpose_fractal(std::byte* dst, const std::byte* src);

// Makes a tile of each fractal of f16 or bf16, transposed or not. The steps of `fractals` are in
// bytes.
void widen_fractals(float* dst, const std::byte* src, Loop fractals, Type type, bool transpose);

// C += A * B in ascending k, with one rounding for each term.
struct Product {
  const float* a = nullptr;  // tile (i, l) at (i * depth_tiles + l) * kTile, row by row
  const float* b = nullptr;  // 16 columns from j * 16 at j * depth_tiles * kTile, row by row
  float* c = nullptr;        // the same columns at j * c_pitch
  uint64_t rows = 0;         // 1, or a multiple of 16
  uint64_t col_tiles = 0;
  uint64_t depth = 0;
  uint64_t depth_tiles = 0;
  uint64_t c_pitch = 0;
  bool from_zero = false;
};
// False if some result is infinite or NaN.
bool multiply(const Product& product);

}  // namespace kiln::emu::simd
