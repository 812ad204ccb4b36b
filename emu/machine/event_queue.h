// Who acts next. Each agent has at most one wake-up. Ties go to the lower core, and within a core
// to its pipes, then its cache, then its scalar unit; the dispatcher is last.
#pragma once

#include <algorithm>
#include <functional>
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
  explicit EventQueue(size_t cores) : wake_ups_(agent(cores, 1), kNever) {}

  [[nodiscard]] Agent dispatcher() const { return static_cast<Agent>(wake_ups_.size() - 1); }
  [[nodiscard]] Cycle wake_up_of(Agent agent) const { return wake_ups_[agent]; }

  // Does nothing if the agent wakes by then anyway.
  void wake(Agent agent, Cycle cycle) {
    cycle = std::min(cycle, kLastCycle);
    if (wake_ups_[agent] <= cycle) return;
    wake_ups_[agent] = cycle;
    heap_.push_back(key(cycle, agent));
    std::ranges::push_heap(heap_, std::greater{});
  }
  void cancel(Agent agent) { wake_ups_[agent] = kNever; }

  // Its cycle is kNever if there is none.
  Event next() {
    for (; !heap_.empty(); drop_front()) {
      const Event event{heap_.front() >> 16, static_cast<Agent>(heap_.front())};
      if (wake_ups_[event.agent] == event.cycle) return event;
    }
    return {kNever, 0};
  }
  // Removes the event that next() gave.
  void pop(const Event& event) {
    cancel(event.agent);
    drop_front();
  }

  // Whether `agent` could act at `cycle` without overtaking anyone.
  bool is_next(Agent agent, Cycle cycle) {
    const Event first = next();
    return first.cycle > cycle || (first.cycle == cycle && first.agent > agent);
  }

 private:
  static constexpr uint64_t key(Cycle cycle, Agent agent) { return cycle << 16 | agent; }

  void drop_front() {
    std::ranges::pop_heap(heap_, std::greater{});
    heap_.pop_back();
  }

  std::vector<Cycle> wake_ups_;
  std::vector<uint64_t> heap_;  // may hold wake-ups that have since moved
};

}  // namespace kiln::emu
