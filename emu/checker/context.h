#pragma once

#include <optional>

#include "emu/checker/agents.h"
#include "emu/checker/core_order.h"
#include "emu/checker/places.h"
#include "emu/checker/polling.h"
#include "emu/checker/shared.h"
#include "emu/checker/sync_audit.h"
#include "emu/model/tensor_accessors.h"

namespace kiln::emu::checker {

// A poll that has passed on a write which it had seen before, or could not tell from one.
struct StalePoll {
  EventPtr poll;
  EventPtr write;
};

// What every rule may consult.
struct Context {
  Machine* machine = nullptr;
  Agents agents = {};
  std::vector<CoreOrder> orders = {};                      // by core
  std::vector<Places> places = {};                         // by core
  std::vector<std::optional<StalePoll>> stale_polls = {};  // by core, since its last fresh one
  std::optional<SyncAudit> audit = {};
  std::shared_ptr<ScalarCode> code = std::make_shared<ScalarCode>();
  std::shared_ptr<TensorAccessors> accessors = std::make_shared<TensorAccessors>();
  std::shared_ptr<PollFinder> polls = std::make_shared<PollFinder>();
};

// State about one on-chip memory. It starts afresh with each block, whose pipes have drained.
template <class State>
class OnChip {
 public:
  explicit OnChip(size_t cores) : slots_(cores * kSpaceCount) {}

  Shared<State>& at(const Agents::Agent& user, Space space, CoreId owner) {
    Slot& slot = slots_[owner * kSpaceCount + index_of(space)];
    if (slot.task != user.task || slot.block != user.block) slot = {user.task, user.block, {}};
    return slot.state;
  }

  [[nodiscard]] uint64_t host_bytes() const {
    uint64_t bytes = 0;
    for (const Slot& slot : slots_) bytes += slot.state.get() ? slot.state.get()->host_bytes() : 0;
    return bytes;
  }

 private:
  struct Slot {
    TaskId task = 0;
    uint32_t block = 0;
    Shared<State> state;
  };
  std::vector<Slot> slots_;
};

}  // namespace kiln::emu::checker
