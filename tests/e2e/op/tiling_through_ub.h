// As unit tests for CPU mode read their tiling data: through a pointer that claims to be in UB.
#pragma once

#undef GET_TILING_DATA
#define GET_TILING_DATA(name, tiling)                                            \
  const auto* name##_at =                                                        \
      reinterpret_cast<__ubuf__ ScaleShiftTiling*>((__ubuf__ uint8_t*)(tiling)); \
  const ScaleShiftTiling name = *(const ScaleShiftTiling*)name##_at;
