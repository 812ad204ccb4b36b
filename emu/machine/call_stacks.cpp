#include "emu/machine/call_stacks.h"

namespace kiln::emu {

StackId CallStacks::call(StackId caller, uint64_t return_address) {
  const auto known = ids_.find(key(caller, return_address));
  if (known != ids_.end()) return known->second;
  // Code that calls and never returns must not use up the host's memory.
  constexpr size_t kMaxFrames = 1 << 20;
  if (frames_.size() == kMaxFrames) return caller;
  const auto id = static_cast<StackId>(frames_.size());
  frames_.push_back({caller, return_address});
  ids_.emplace(key(caller, return_address), id);
  return id;
}

}  // namespace kiln::emu
