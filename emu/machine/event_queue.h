// Who acts next. Each agent has at most one wake-up. Ties go to the lower core, and within a core
// to its pipes, then its cache, then its scalar unit; the dispatcher is last.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu {

class EventQueue {
 public:
  using Agent = uint16_t;
  static constexpr unsigned kAgentsPerCore = 16;
  static constexpr unsigned kCacheSlot = kPipeCount;
  static constexpr unsigned kScalarSlot = kPipeCount + 1;
  static constexpr unsigned kMaxCores = 4095;
  static constexpr Cycle kLastCycle = (Cycle{1} << 47) - 1;

  struct Event {
    Cycle cycle;  // kNever if there is none
    Agent agent;
  };

  static constexpr Agent agent(size_t core, size_t slot) {
    return static_cast<Agent>(core * kAgentsPerCore + slot);
  }
  static constexpr CoreId core_of(Agent agent) { return agent / kAgentsPerCore; }
  static constexpr unsigned slot_of(Agent agent) { return agent % kAgentsPerCore; }

  EventQueue() = default;
  explicit EventQueue(size_t cores)
      : focus_(static_cast<CoreId>(cores)),
        leaves_(std::bit_ceil(cores + 1)),
        tree_(2 * leaves_, kNoKey) {
    Keys none;
    none.fill(kNoKey);
    keys_.assign(cores + 1, none);
  }

  [[nodiscard]] Agent dispatcher() const { return agent(keys_.size() - 1, 0); }
  [[nodiscard]] Cycle wake_up_of(Agent agent) const {
    return event_of(keys_[core_of(agent)][slot_of(agent)]).cycle;
  }
  [[nodiscard]] Cycle next_of_pipes(CoreId core) const {
    return event_of(least<kPipeCount>(keys_[core])).cycle;
  }

  // Does nothing if the agent wakes by then anyway.
  void wake(Agent agent, Cycle cycle) {
    const uint64_t wanted = key(std::min(cycle, kLastCycle), agent);
    uint64_t& own = keys_[core_of(agent)][slot_of(agent)];
    own = std::min(own, wanted);
    if (core_of(agent) != focus_) lower(core_of(agent), wanted);
  }
  void cancel(Agent agent) {
    const CoreId core = core_of(agent);
    keys_[core][slot_of(agent)] = kNoKey;
    if (core != focus_) replace(core, least(keys_[core]));
  }

  // The wake-ups of one core, or of the dispatcher, cost next to nothing to change while it has the
  // focus. Gives that to whoever has the earliest.
  Event focus_on_next() {
    lower(focus_, least(keys_[focus_]));
    const Event first = event_of(tree_[1]);
    if (first.cycle != kNever) focus_ = core_of(first.agent);
    replace(focus_, kNoKey);
    return first;
  }
  [[nodiscard]] Event next_in_focus() const { return event_of(least(keys_[focus_])); }
  // For an event of the core in focus.
  [[nodiscard]] bool precedes_other_cores(Event event) const {
    return key(event.cycle, event.agent) < tree_[1];
  }

  // Whether `agent` could act at `cycle` without overtaking anyone.
  [[nodiscard]] bool is_next(Agent agent, Cycle cycle) const {
    return key(std::min(cycle, kLastCycle), agent) < std::min(tree_[1], least(keys_[focus_]));
  }

 private:
  using Keys = std::array<uint64_t, kScalarSlot + 1>;
  static constexpr uint64_t kNoKey = UINT64_MAX;

  static constexpr uint64_t key(Cycle cycle, Agent agent) { return cycle << 16 | agent; }
  static constexpr Event event_of(uint64_t key) {
    return {key == kNoKey ? kNever : key >> 16, static_cast<Agent>(key)};
  }

  template <size_t kSlots = std::tuple_size_v<Keys>>
  static uint64_t least(const Keys& keys) {
    uint64_t found = keys[0];
    for (size_t slot = 1; slot < kSlots; ++slot) found = std::min(found, keys[slot]);
    return found;
  }

  void lower(CoreId core, uint64_t wanted) {
    for (size_t node = leaves_ + core; node != 0; node /= 2)
      tree_[node] = std::min(tree_[node], wanted);
  }
  void replace(CoreId core, uint64_t wanted) {
    size_t node = leaves_ + core;
    for (; node != 1; node /= 2) {
      tree_[node] = wanted;
      wanted = std::min(wanted, tree_[node ^ 1]);
    }
    tree_[node] = wanted;
  }

  std::vector<Keys> keys_;  // by core, and last for the dispatcher
  CoreId focus_ = 0;
  size_t leaves_ = 0;
  // A tournament: a leaf for each core but the one in focus, and in node i the lesser of nodes 2i
  // and 2i + 1. Unlike a heap's, its updates take no branches that the host could guess wrong.
  std::vector<uint64_t> tree_;
};

}  // namespace kiln::emu
