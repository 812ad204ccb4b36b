// The limits of one device, per cycle, from its timing profile.
#pragma once

#include "emu/chip/profile.h"

namespace kiln::profile {

// The timing model charges for a GM row that starts off this boundary.
inline constexpr uint64_t kRowAlignment = 128;

struct Peaks {
  double hbm_bytes = 0;
  double l2_bytes = 0;
  uint64_t burst_bytes = 0;  // GM rows run at full rate from this length
};

Peaks peaks_of(const emu::Profile& chip);
double peak_cube_operations(const emu::Profile& chip, Type type);
double peak_vector_operations(const emu::Profile& chip, Type type);

}  // namespace kiln::profile
