#pragma once

#include <optional>

#include "emu/units/dma/place.h"

namespace kiln::emu {

enum class Scaling : uint8_t { none, scalar, per_column };
enum class Activation : uint8_t { none, relu, leaky, per_column };

// Takes m x n results out of L0C, where element (r, c) is number
// ((c / 16) * src_rows + r * src_row_stride) * 16 + c % 16. Throws Fault for misaligned operands
// and for a conversion that Fixpipe lacks.
struct Fixpipe {
  Place dst = {};
  uint64_t src = 0;
  Type dst_type = Type::f32;
  Type src_type = Type::f32;
  uint64_t m = 0;
  uint64_t n = 0;
  uint64_t src_rows = 0;
  uint64_t src_row_stride = 1;

  Layout layout = Layout::nd;  // nd, dn or nz
  uint64_t dst_step = 0;       // bytes between rows (nd), columns (dn) or columns of fractals (nz)
  // NZ output has C0 = 16, or one block for elements under 16 bits, or with this flag 8 for fp32.
  bool split_channels = false;
  Loop matrices = {};

  // A 64-bit parameter: 31:13 the top of an fp32 scale; 35:32 a right shift less one, which bit 36
  // turns on; 45:37 an offset. With per_column, `parameter` is the address in FB of n of them.
  Scaling scaling = Scaling::none;
  uint64_t parameter = 0;
  bool sign_from_parameter = false;  // bit 46, and not dst_type, makes 8-bit results signed
  Rounding rounding = Rounding::nearest_even;
  // The scale for negative values: leaky has the bits of an fp32, per_column their address in FB.
  Activation activation = Activation::none;
  uint64_t negative_scale = 0;
  std::optional<uint64_t> clip = {};  // the largest result, as bits of dst_type

  Overflow overflow = Overflow::saturate;  // see cube_overflow()
  Atomic atomic = {};
  uint8_t unit_flag = 0;
};
Payload fixpipe(const Fixpipe& request);

// Sends one half of the rows, or of the columns, to the UB of each AIV of core `aic`.
enum class Halves : uint8_t { rows, columns };
Payload fixpipe_to_both(const Fixpipe& request, Halves halves, CoreId aic);

}  // namespace kiln::emu
