// A SIMT function and its arguments, as taken when the call is issued.
#pragma once

#include <array>
#include <vector>

#include "emu/model/command.h"

namespace kiln::emu::simt {

using ThreadId = uint16_t;
inline constexpr unsigned kWarpThreads = 32;
inline constexpr unsigned kMaxThreads = 2048;

struct Call {
  uint64_t entry = 0;
  std::array<uint64_t, 3> size = {1, 1, 1};
  std::array<uint64_t, 8> registers = {};
  std::vector<std::byte> block = {};  // if not empty, x0 points at a copy
  std::vector<std::byte> globals = {};
  std::vector<uint64_t> facts = {};  // what `core_info` gives
  uint64_t image_gm = 0;             // where memory_map::kImageGm lies in GM

  [[nodiscard]] unsigned threads() const {
    return static_cast<unsigned>(size[0] * size[1] * size[2]);
  }
};

// Runs every thread against memory as it is now. The payload writes the results. Throws Fault.
Payload run_threads(const Call& call, Resolution& start);

}  // namespace kiln::emu::simt
