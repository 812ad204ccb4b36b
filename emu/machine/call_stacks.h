// Interned chains of return addresses. They only grow, so snapshots leave them out.
#pragma once

#include <unordered_map>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu {

class CallStacks {
 public:
  // Changes nothing if it knows the call already.
  StackId call(StackId caller, uint64_t return_address);
  [[nodiscard]] bool knows(StackId caller, uint64_t return_address) const {
    return ids_.contains(key(caller, return_address));
  }
  [[nodiscard]] StackId caller_of(StackId stack) const { return frames_[stack].caller; }
  [[nodiscard]] uint64_t return_address(StackId stack) const { return frames_[stack].address; }

 private:
  struct Frame {
    StackId caller = 0;
    uint64_t address = 0;
  };

  // Code lies below 4 GB.
  static uint64_t key(StackId caller, uint64_t return_address) {
    return uint64_t{caller} << 32 | return_address;
  }

  std::vector<Frame> frames_{1};
  std::unordered_map<uint64_t, StackId> ids_;
};

}  // namespace kiln::emu
