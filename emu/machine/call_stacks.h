// Interned chains of return addresses. They only grow, so snapshots leave them out.
#pragma once

#include <map>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu {

class CallStacks {
 public:
  StackId call(StackId caller, uint64_t return_address);
  [[nodiscard]] StackId caller_of(StackId stack) const { return frames_[stack].caller; }
  [[nodiscard]] uint64_t return_address(StackId stack) const { return frames_[stack].address; }

 private:
  struct Frame {
    StackId caller = 0;
    uint64_t address = 0;
    StackId last_callee = 0;  // a loop makes the same call again
  };
  std::vector<Frame> frames_{1};
  std::map<std::pair<StackId, uint64_t>, StackId> ids_;
};

}  // namespace kiln::emu
