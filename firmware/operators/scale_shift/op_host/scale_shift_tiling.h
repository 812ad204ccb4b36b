#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

// Each core takes whole rows, and goes along them a tile at a time.
// clang-format off
BEGIN_TILING_DATA_DEF(ScaleShiftTiling)
  TILING_DATA_FIELD_DEF(uint32_t, rows);
  TILING_DATA_FIELD_DEF(uint32_t, columns);
  TILING_DATA_FIELD_DEF(uint32_t, rowsPerCore);
  TILING_DATA_FIELD_DEF(uint32_t, tile);      // in elements
  TILING_DATA_FIELD_DEF(uint32_t, tiles);     // in a row
  TILING_DATA_FIELD_DEF(uint32_t, lastTile);  // in elements
  TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScaleShift, ScaleShiftTiling)
// clang-format on

}  // namespace optiling
