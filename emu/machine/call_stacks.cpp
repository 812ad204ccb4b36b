#include "emu/machine/call_stacks.h"

namespace kiln::emu {

StackId CallStacks::call(StackId caller, uint64_t return_address) {
  const StackId last = frames_[caller].last_callee;
  if (last != 0 && frames_[last].address == return_address) return last;
  // Code that calls and never returns must not use up the host's memory.
  constexpr size_t kMaxFrames = 1 << 20;
  const auto known = ids_.find({caller, return_address});
  if (known != ids_.end()) return frames_[caller].last_callee = known->second;
  if (frames_.size() == kMaxFrames) return caller;
  const auto id = static_cast<StackId>(frames_.size());
  frames_.push_back({caller, return_address});
  ids_.emplace(std::pair(caller, return_address), id);
  return frames_[caller].last_callee = id;
}

}  // namespace kiln::emu
