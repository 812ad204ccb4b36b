// Finds synchronisation that could go. It logs each block's commands and the conflicts that they
// kept in order, then replays the logs with one barrier or flag left out, or made narrower, and
// sees whether every conflict is still ordered. Whatever another core may rely on is kept.
#pragma once

#include <map>

#include "emu/checker/checker.h"
#include "emu/checker/clock.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::emu::checker {

class SyncAudit {
 public:
  void begin(AgentId agent);
  void issue(const Machine& machine, AgentId agent, const Command& command, Tick tick);
  void store(AgentId agent, Tick tick);
  void stall(const Machine& machine, const Stall& stall);
  // `later` conflicts with the stamped access, and follows it.
  void need(const Event& later, const Stamp& earlier);
  // `poll` has learned what `source` knew.
  void link(const Event& source, const Event& poll);

  [[nodiscard]] SyncVerdicts verdicts(const SyncFilter& may_change) const;

  enum class Action : uint8_t { none, work, store, set, wait, barrier, barrier_all, signal };

  // What happens at one tick.
  struct Step {
    Action action = Action::none;
    Pipe pipe = Pipe::s;
    bool holds_pipe = false;
    bool acquires = false;       // order from outside this core's flags and barriers
    bool keeps_all = false;      // others may rely on all that is known here
    bool keeps_outside = false;  // relies on something acquired
    uint16_t flag = 0;
    uint32_t site = 0;
    Ticks needs = {};
  };
  using Log = std::map<Tick, Step>;

  struct Site {
    NeedlessSync totals;
    Action action = Action::none;
    EventFlag flag = {};
  };

 private:
  Step* step_at(AgentId agent, Tick tick);
  uint32_t site_of(const Machine& machine, const Origin& origin);

  std::map<AgentId, Log> logs_;
  std::map<std::tuple<const void*, uint64_t, StackId>, uint32_t> site_ids_;
  std::vector<Site> sites_;
  uint64_t commands_ = 0;
};

}  // namespace kiln::emu::checker
