// The `flag` rules of one core: event flags, mutexes and cross-core counters.
#pragma once

#include <map>
#include <string>

#include "emu/checker/agents.h"
#include "emu/checker/core_order.h"
#include "emu/model/marker.h"

namespace kiln::emu::checker {

class FlagRules {
 public:
  void issue(Machine& machine, const CoreOrder& order, const Command& command, Tick tick);
  // The set has fired, knowing this much.
  void fire(Machine& machine, const Command& set, const Clock& known);
  void mark(Machine& machine, const Marker& marker, Cycle cycle);

  // A counter of this core gains 1, through a set that knew `message`.
  void signal(Machine& machine, const Agents& agents, CoreId receiver, uint8_t counter,
              const Command& set, const Clock& message);
  void pass_cross_wait(uint8_t counter, const Stamp& wait);

  void end_block(Machine& machine, const Origin& exit, const CoreOrder& order, Cycle cycle);
  void end_task(Machine& machine, CoreId core, TaskId task, Cycle cycle);

 private:
  // A wait, which can hold up its pipe for as long as its set takes.
  struct Wait {
    Origin origin = {};
    Tick tick = 0;
    Lane set_lane = kIssueLane;
    Tick set_tick = kNeverTick;  // never, if another core sets it
  };
  // A set that follows the wait for the one before it, which stands behind `held_by` in its pipe.
  struct Reuse {
    uint64_t sequence = 0;
    Origin wait = {};
    Wait held_by = {};
  };
  struct Flag {
    EventFlag flag;
    int64_t balance = 0;  // sets less waits, in program order
    Origin last_set = {};
    Tick set_tick = 0;
    bool lacks_wait = false;  // one instruction has set it twice in a row
    Reuse last_wait = {};
    Ring<Reuse> reuses = {};  // issued, and yet to fire
  };
  struct Counter {
    uint64_t signals = 0;
    uint64_t waits = 0;
    Ring<Stamp> last_waits = {};
    Origin last_set = {};
  };
  struct Claim {
    std::string library;
    Origin origin;
  };

  Flag& flag_state(const EventFlag& flag);
  void set_flag(Machine& machine, const CoreOrder& order, const Command& command,
                const EventFlag& flag, Tick tick);
  void wait_flag(const Command& command, const EventFlag& flag, Tick tick);
  void use_mutex(Machine& machine, const Command& command, uint8_t id, bool locks);
  void use_cross_id(Machine& machine, const Command& command, unsigned id);

  std::array<uint16_t, kFlagCount> flag_slots_ = {};  // 1 + position in flags_
  std::vector<Flag> flags_;
  std::map<uint8_t, Origin> held_mutexes_;
  std::map<uint8_t, Counter> counters_;
  std::map<uint64_t, Claim> claims_;
  bool library_signals_next_ = false;
  std::array<Wait, kPipeCount> last_waits_ = {};  // in this block
};

// "mte2 to v, id 0"
std::string flag_name(const EventFlag& flag);

}  // namespace kiln::emu::checker
