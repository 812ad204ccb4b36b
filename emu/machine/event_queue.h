// Who acts next. Each agent has at most one wake-up. Ties go to the lower core, and within a core
// to its pipes, then its cache, then its scalar unit; the dispatcher is last.
#pragma once

#include <algorithm>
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
    Cycle cycle;
    Agent agent;
  };

  static constexpr Agent agent(size_t core, size_t slot) {
    return static_cast<Agent>(core * kAgentsPerCore + slot);
  }

  EventQueue() = default;
  explicit EventQueue(size_t cores)
      : dispatcher_(agent(cores, 0)),
        leaves_(std::bit_ceil(dispatcher_ + size_t{1})),
        tree_(2 * leaves_, kNoKey) {}

  [[nodiscard]] Agent dispatcher() const { return dispatcher_; }
  [[nodiscard]] Cycle wake_up_of(Agent agent) const {
    return event_of(tree_[leaves_ + agent]).cycle;
  }

  // Does nothing if the agent wakes by then anyway.
  void wake(Agent agent, Cycle cycle) {
    const uint64_t wanted = key(std::min(cycle, kLastCycle), agent);
    for (size_t node = leaves_ + agent; node != 0 && wanted < tree_[node]; node /= 2)
      tree_[node] = wanted;
  }
  void cancel(Agent agent) {
    uint64_t least = kNoKey;
    size_t node = leaves_ + agent;
    for (; node != 1; node /= 2) {
      tree_[node] = least;
      least = std::min(least, tree_[node ^ 1]);
    }
    tree_[node] = least;
  }

  // Its cycle is kNever if there is none.
  [[nodiscard]] Event next() const { return event_of(tree_[1]); }

  // Whether `agent` could act at `cycle` without overtaking anyone.
  [[nodiscard]] bool is_next(Agent agent, Cycle cycle) const {
    const Event first = next();
    return first.cycle > cycle || (first.cycle == cycle && first.agent > agent);
  }

 private:
  static constexpr uint64_t kNoKey = UINT64_MAX;

  static constexpr uint64_t key(Cycle cycle, Agent agent) { return cycle << 16 | agent; }
  static constexpr Event event_of(uint64_t key) {
    return {key == kNoKey ? kNever : key >> 16, static_cast<Agent>(key)};
  }

  Agent dispatcher_ = 0;
  size_t leaves_ = 0;
  // A tournament: a leaf for each agent, and in node i the lesser of nodes 2i and 2i + 1. Unlike a
  // heap's, its updates take no branches that the host could guess wrong.
  std::vector<uint64_t> tree_;
};

}  // namespace kiln::emu
