#pragma once

#include "tools/debugger/debugger.h"

namespace kiln::debugger {

struct Remembered;

// The point of view from which names and addresses are understood: one frame of one core.
struct Scope {
  Debugger& debugger;
  CoreId core = emu::kNoCore;
  std::optional<size_t> frame = {};  // among Inspector::frames; by default the user's innermost
  Remembered* remembered = nullptr;  // $1 and $name, for a front that keeps them

  [[nodiscard]] Inspector& look() const { return debugger.look(); }
  [[nodiscard]] const linker::ImagePtr& image() const { return look().image_of(core); }
  [[nodiscard]] size_t frame_index() const {
    return frame ? *frame : look().first_user_frame(look().origin(core));
  }
  [[nodiscard]] std::vector<std::byte> read(uint64_t address, uint64_t bytes) const {
    return look().read(core, address, bytes);
  }
};

}  // namespace kiln::debugger
