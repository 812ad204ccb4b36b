// All that changes while a machine runs, but for the bytes of its memories. It is plain data, so a
// snapshot is a copy.
#pragma once

#include <any>
#include <bit>
#include <bitset>
#include <deque>
#include <map>
#include <set>
#include <typeindex>
#include <vector>

#include "emu/cpu/register_file.h"
#include "emu/machine/event_queue.h"
#include "emu/machine/machine.h"
#include "emu/memory/data_cache.h"
#include "emu/memory/instruction_cache.h"
#include "emu/memory/range_set.h"
#include "emu/model/ring.h"
#include "emu/timing/memory_system.h"

namespace kiln::emu {

// A payload under way, or a set or an unlock that is about to fire.
struct Running {
  CommandPtr command;
  Cycle done = 0;
};

struct PipeState {
  Ring<CommandPtr> queue;        // issued and not started
  Ring<Running> running;         // by `done`
  Cycle free_at = 0;             // when it can start the next command
  Cycle work_done_at = 0;        // when every payload started so far has completed
  Cycle in_order_after = 0;      // no later payload may complete before this
  Cycle blocked_since = kNever;  // while the head of the queue waits for `blocked_on`
  StallReason blocked_on = StallReason::flag;
  Cycle busy = 0;

  [[nodiscard]] bool idle() const { return queue.empty() && running.empty(); }
};

class PipeSet {
 public:
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  void add(Pipe pipe) { bits_ |= static_cast<uint8_t>(1U << index_of(pipe)); }
  void remove(Pipe pipe) { bits_ &= static_cast<uint8_t>(~(1U << index_of(pipe))); }
  // Takes out the first, of which there must be one.
  Pipe pop() {
    const auto first = static_cast<Pipe>(std::countr_zero(bits_));
    remove(first);
    return first;
  }

 private:
  uint8_t bits_ = 0;
};

// An event flag or a cross-core counter. A set beyond what the hardware can hold is undefined
// there; here it is kept, and the checker reports it.
struct Signal {
  uint64_t sets = 0;
  uint64_t waits = 0;
  Origin last_set = {};

  [[nodiscard]] uint64_t value() const { return sets - waits; }
};

struct Mutex {
  uint64_t locks_issued = 0;
  uint64_t unlocks_done = 0;
  Pipe holder = Pipe::all;  // in program order; `all` if it is free
};

// Looks for a loop that comes back to the same registers and memory; see emu/machine/spin.h.
struct SpinProbe {
  uint64_t pc = 0;  // 0 while disarmed
  Cycle next_arming = 0;
  Cycle first_match = kNever;
  // A loop may count its tries. Sets of registers are as in isa/a64/register_flow.h.
  uint64_t counters = 0;  // what changed in the last pass, until it is seen to matter
  uint64_t counted = 0;   // what has been computed from them in this pass
  Origin last_read = {};  // the latest load of shared memory since it was armed
  Cycle interval = 0;
  Cycle last_match = 0;
  unsigned misses = 0;

  void disarm() { *this = {}; }
};

// What a probe compares a core with.
struct SpinSample {
  RegisterFile registers;
  uint64_t memory = 0;
};

enum class ScalarStatus : uint8_t {
  idle,        // no block
  ready,       // runs at `time`
  syncing,     // waits for its own command on pipe S
  queue_full,  // waits for room in `full_pipe`
  trailing,    // an access to UB waits for its own pipes to get to `time`
  ordering,    // an access waits for commands that --sync orders before it
  draining,    // has returned, and waits for its pipes
  faulted,     // the run ends when the other cores get to `time`
};

inline constexpr size_t kMaxUnitFlags = 2048;

struct CoreState {
  ScalarStatus status = ScalarStatus::idle;
  bool used = false;
  // These two only sum up `pipes`, so that most steps need look at one pipe alone.
  PipeSet busy_pipes;
  std::array<PipeSet, index_of(StallReason::queue_full)> blocked_pipes = {};  // by reason
  Block block;
  uint64_t pc = 0;       // of the next instruction
  uint64_t last_pc = 0;  // of the one before
  StackId stack = 0;
  Cycle time = 0;          // may be ahead of the machine's
  bool announced = false;  // observers have heard of the instruction at `pc`
  bool held = false;       // its access has been delayed; see Schedule
  bool free_of_charge = false;
  uint64_t free_instructions = 0;
  Pipe full_pipe = Pipe::s;
  uint64_t commands_issued = 0;
  uint64_t memory_fingerprint = 0;  // see emu/cpu/fingerprint.h; kept up while `spin` is armed
  InstructionCache icache;
  SpinProbe spin;
  RegisterFile registers;
  std::array<uint64_t, 64> special = {};
  std::vector<std::pair<std::type_index, std::any>> families;  // see Issue::state
  std::optional<Finding> fault;
  DataCache dcache;
  uint64_t unknown_registers = 0;  // timing-only: X0 to X30, flags and SIMD hold skipped data

  std::array<PipeState, kPipeCount> pipes;
  std::vector<Signal> flags;  // empty until the core is used; see flag()
  std::array<Signal, kCrossCounters> counters = {};
  std::vector<CommandPtr> cross_sets;  // fired, and waiting for the other setters
  std::array<Mutex, 32> mutexes = {};
  std::bitset<kMaxUnitFlags> unit_flags;  // one for each 512 bytes of L0C
  SpinSample at_arming;
  SpinSample at_last_pass;

  [[nodiscard]] PipeSet blocked_on(StallReason reason) const {
    return blocked_pipes[index_of(reason)];
  }
  [[nodiscard]] bool waits_for_a_peer() const {
    return !blocked_on(StallReason::cross_core).empty();
  }
  [[nodiscard]] bool waits_for_own_pipes() const {
    return status >= ScalarStatus::syncing && status <= ScalarStatus::ordering;
  }

  static constexpr size_t index_of_flag(EventFlag flag) {
    return (index_of(flag.from) * kPipeCount + index_of(flag.to)) * kEventIds + flag.id;
  }
  [[nodiscard]] Signal& flag(EventFlag which) { return flags[index_of_flag(which)]; }
  [[nodiscard]] const Signal& flag(EventFlag which) const { return flags[index_of_flag(which)]; }
  [[nodiscard]] PipeState& pipe(Pipe which) { return pipes[index_of(which)]; }
  [[nodiscard]] const PipeState& pipe(Pipe which) const { return pipes[index_of(which)]; }
};

struct TaskState {
  enum class Phase : uint8_t { waiting, running, ended };

  Phase phase = Phase::waiting;
  Cycle starts_at = kNever;  // set once its predecessors have ended
  uint32_t open_predecessors = 0;
  std::vector<TaskId> successors;
  uint32_t next_block = 0;
  uint32_t cores_running = 0;
};

struct MachineState {
  Cycle now = 0;
  Cycle furthest = 0;          // the latest event that any core has run ahead to
  Stop stop = Stop::finished;  // a fault, a deadlock or a spent budget stays
  EventQueue events;
  std::vector<CoreState> cores;
  TaskId first_open_task = 0;        // all before it have ended
  std::deque<TaskState> open_tasks;  // from that one on
  std::deque<TaskId> starting;       // whose `starts_at` is set and still to come, earliest first
  // Running tasks with blocks that have no core yet, by the cores that a block needs.
  std::map<unsigned, std::set<TaskId>> unplaced;
  std::vector<MemorySystem> memory_systems;  // by device
  FindingLog findings;
  Cycle last_progress = 0;  // when something last changed that could end a polling loop
  RangeSet skipped;         // timing-only: bytes that would hold other values; see skipped_data.h

  [[nodiscard]] TaskId task_count() const {
    return first_open_task + static_cast<TaskId>(open_tasks.size());
  }
  [[nodiscard]] TaskState& progress_of(TaskId task) { return open_tasks[task - first_open_task]; }
  [[nodiscard]] const TaskState& progress_of(TaskId task) const {
    return open_tasks[task - first_open_task];
  }
  void note_progress(Cycle cycle) { last_progress = std::max(last_progress, cycle); }
};

}  // namespace kiln::emu
