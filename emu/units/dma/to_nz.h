#pragma once

#include "emu/units/dma/place.h"

namespace kiln::emu {

// Row-major or column-major matrices into NZ. Element (r, c) goes to block
// (c / C0) * column_blocks + r * row_blocks. The last block of a row is filled up with zeros, and
// rows beyond `rows` are left alone. 4-bit data moves as bytes.
//
// ZN is the NZ of the transpose: to make it, swap rows with cols and nd with dn.
struct ToNz {
  Place dst;
  Place src;
  Type type = Type::f16;
  Layout src_layout = Layout::nd;  // or dn
  uint64_t rows = 0;
  uint64_t cols = 0;
  uint64_t src_step = 0;       // bytes between rows (nd) or columns (dn)
  uint64_t column_blocks = 0;  // usually the destination's rows, rounded up to 16
  uint64_t row_blocks = 1;
  Loop matrices = {};
  bool four_channels = false;  // C0 is 4, for at most 4 columns; the rows are padded to a block
};
Payload to_nz(const ToNz& request);

}  // namespace kiln::emu
