#pragma once

#include <cstdint>

namespace kiln::emu {

// Steps are in bytes, from start to start.
struct Loop {
  uint64_t count = 1;
  uint64_t dst_step = 0;
  uint64_t src_step = 0;
};

}  // namespace kiln::emu
