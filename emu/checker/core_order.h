// What each pipe of one core knows to be complete. Commands take their clocks in the order of
// their pipe, so the clocks depend on the program and never on which command finished first.
#pragma once

#include <map>

#include "emu/checker/clock.h"
#include "emu/chip/profile.h"
#include "emu/model/command.h"
#include "emu/model/options.h"
#include "emu/model/ring.h"

namespace kiln::emu::checker {

inline constexpr size_t kFlagCount = kPipeCount * kPipeCount * kEventIds;

constexpr size_t flag_index(const EventFlag& flag) {
  return (index_of(flag.from) * kPipeCount + index_of(flag.to)) * kEventIds + flag.id;
}

// Whether the next command of the pipe starts only once this one is complete.
bool holds_its_pipe(const Command& command, const Profile& chip);

class CoreOrder {
 public:
  struct Queued {
    CommandPtr command;  // null once it is complete
    Tick tick = 0;
    uint32_t sequence = 0;  // its low bits
    bool holds_pipe = false;
    bool knows_its_block = false;
    Clock clock;
    uint64_t inputs = 0;
  };

  // A flag or barrier, kept to explain why it does not order a race.
  struct Sync {
    Tick tick = 0;
    bool barrier = false;
    Pipe from = Pipe::s;
    Pipe to = Pipe::s;
  };

  void begin(AgentId agent, SyncMode mode, const Profile& chip);
  [[nodiscard]] AgentId agent() const { return agent_; }
  [[nodiscard]] const Origin& first_command() const { return first_command_; }
  [[nodiscard]] SyncMode mode() const { return mode_; }

  Tick issue(const CommandPtr& command);
  void note_read(const Region& region);
  void note_identity() { knows_its_block_ = true; }
  // For a payload.
  Pooled<Event> complete_payload(const Command& command);
  // The unit flag's side of a payload that has just taken its clock. True if that clock grew.
  bool pass_unit_flag(const Payload& payload, const Pooled<Event>& event);
  // The payload or scalar access turned out to follow more than its pipe knew.
  void learn(const Event& event);
  // For any other command. Gives its stamp.
  Stamp complete_sync(const Command& command);
  // Whether the command has what it waits for.
  [[nodiscard]] bool could_pass(const Command& command) const;

  // What a completed cross-core set tells its receivers.
  Clock take_cross_set(uint64_t sequence);
  void deliver(uint8_t counter, const Clock& message) { counters_[counter].push(message); }

  Pooled<Event> scalar_event(const Origin& origin, Lane lane, Cycle cycle);
  // Ends the current period, and gives a tick of its own to what ended it.
  Tick end_period();
  // What follows is not before a store that another core may be polling.
  void pass_store() { ++now_; }
  void fence() { scalar_.own[kStoreLane] = end_period(); }

  [[nodiscard]] const Ring<Queued>& queued(Pipe pipe) const { return pipes_[index_of(pipe)].queue; }
  [[nodiscard]] const Ring<Sync>& recent_syncs() const { return recent_; }
  // Whether a command issued before number `sequence` has yet to write any of these bytes.
  [[nodiscard]] bool will_write(const Region& region, uint64_t sequence) const;
  // What the latest set of the flag knew when it fired.
  [[nodiscard]] const Clock& last_set(const EventFlag& flag) const;
  // The next scalar load, for questions about it.
  [[nodiscard]] Event next_load(const Origin& origin) const;
  // The Mmad that left a unit flag set, or null.
  [[nodiscard]] const Event* unit_flag_left_set() const;

 private:
  struct PipeState {
    Ring<Queued> queue;
    size_t reached = 0;  // entries at the front that have their clocks
    Clock clock;
    Clock learned;  // by payloads as they completed
  };
  struct Released {
    Clock clock;
    Pipe pipe = Pipe::s;
    Tick tick = 0;
    uint64_t turns = 0;
  };

  // Good until the pipe's next command is issued.
  Queued& take(const Command& command);
  Clock& clock_of(Pipe pipe) { return pipe == Pipe::s ? scalar_ : pipes_[index_of(pipe)].clock; }
  void release(Queued& set, Pipe pipe);
  void pass_barrier(const Queued& barrier, Pipe pipe, bool all);
  void remember(const Command& command, Tick tick);

  const Profile* chip_ = nullptr;
  AgentId agent_ = kHost;
  SyncMode mode_ = SyncMode::manual;
  Origin first_command_;
  Tick now_ = 1;
  Tick period_ = 0;
  uint64_t inputs_ = 0;  // as in Event
  bool knows_its_block_ = false;
  Clock scalar_;
  std::array<PipeState, kPipeCount> pipes_;
  std::array<uint16_t, kFlagCount> flag_slots_ = {};  // 1 + position in flags_
  std::vector<Ring<Clock>> flags_;
  std::array<Ring<Clock>, kCrossCounters> counters_;
  std::map<uint64_t, Clock> cross_sets_;
  std::vector<Released> mutexes_;
  std::vector<EventPtr> unit_flags_;  // the last to flip the bit of each 512 bytes of L0C
  Ring<Sync> recent_;
};

}  // namespace kiln::emu::checker
