#pragma once

#include "linker/memory_map.h"

namespace kiln::emu {

// The device whose GM holds the address.
constexpr unsigned device_at(uint64_t address) {
  return static_cast<unsigned>((address - memory_map::kGm.base) / memory_map::kDeviceGmBytes);
}

}  // namespace kiln::emu
