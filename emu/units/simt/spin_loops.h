// Tells a thread's load that waits for a word to change from one that reads data. It goes by the
// code, since a wait that succeeds at once never loops.
#pragma once

#include <array>

#include "emu/cpu/program.h"

namespace kiln::emu::simt {

class SpinLoops {
 public:
  explicit SpinLoops(const Program& program) : program_(program) {}

  // Whether a path leads from the load back to it that stores nothing, and carries no register from
  // one pass to the next.
  bool contain(uint64_t load_pc) {
    Known& known = known_[load_pc / 4 % known_.size()];
    if (known.pc != load_pc) known = {load_pc, search(load_pc)};
    return known.spins;
  }

 private:
  struct Known {
    uint64_t pc = 0;
    bool spins = false;
  };

  [[nodiscard]] bool search(uint64_t load_pc) const;

  const Program& program_;
  std::array<Known, 256> known_ = {};
};

}  // namespace kiln::emu::simt
