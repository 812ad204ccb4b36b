#pragma once

#include "emu/units/dma/place.h"

namespace kiln::emu {

enum class MadStart : uint8_t { zero, accumulate, bias };

// C = A * B + start, with A in L0A, B in L0B as ZN and C in L0C as NZ with C0 = 16. Sums run in
// ascending k, by fused multiply-add in fp32 or exactly in int32. Whole fractals of C are computed;
// padding along k is ignored. Throws Fault for misaligned operands and illegal types.
struct Mad {
  uint64_t c = 0;  // addresses
  uint64_t a = 0;
  uint64_t b = 0;
  Type a_type = Type::f16;
  Type b_type = Type::f16;
  uint64_t m = 0;
  uint64_t n = 0;
  uint64_t k = 0;
  Layout a_layout = Layout::zz;  // the chip's: zz or nz
  MadStart start = MadStart::zero;
  uint64_t bias = 0;  // address in BT of n values of the accumulator's type

  // For operands that are the top left corner of larger matrices; 0 stands for m, k, n and m.
  uint64_t a_rows = 0;
  uint64_t a_cols = 0;
  uint64_t b_cols = 0;
  uint64_t c_rows = 0;

  bool gemv = false;    // m is 1, and A is k contiguous elements
  bool sparse = false;  // B has k / 2 rows, and their indices are in l0b_scale at b / 4
  bool mx = false;      // e8m0 scales are in l0a_scale at a / 16 and in l0b_scale at b / 16
  unsigned hf32_mantissa_bits = 0;  // if not 0, fp32 inputs are rounded to so many
  Rounding hf32_rounding = Rounding::nearest_even;
  Overflow overflow = Overflow::saturate;  // see cube_overflow()
  uint8_t unit_flag = 0;
};
Payload mad(const Mad& request);

constexpr Type accumulator_of(Type input) { return is_integer(input) ? Type::i32 : Type::f32; }

}  // namespace kiln::emu
