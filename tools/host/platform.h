#pragma once

#include "emu/chip/profile.h"
#include "firmware/include/kiln/module.h"

namespace kiln::host {

// What host code is told about the chip, for its tiling.
inline KilnPlatform platform_of(const emu::Profile& chip) {
  // On 220x the reserve is only a convention of the library.
  const uint64_t reserved = chip.has(isa::Feature::registers) ? chip.ub_reserved_bytes : 0;
  return {chip.npu_arch,
          chip.ai_cores,
          chip.size_of(Space::ub) - reserved,
          chip.size_of(Space::l1),
          chip.size_of(Space::l0a),
          chip.size_of(Space::l0b),
          chip.size_of(Space::l0c),
          chip.size_of(Space::bt),
          chip.size_of(Space::fb),
          chip.gm_bytes};
}

}  // namespace kiln::host
