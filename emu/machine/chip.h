// The parts of a Machine, for the scheduler, the pipes and the scalar units to share.
#pragma once

#include <atomic>

#include "emu/chip/timing_profile.h"
#include "emu/machine/call_stacks.h"
#include "emu/machine/quiet_accesses.h"
#include "emu/machine/state.h"
#include "emu/machine/task_table.h"
#include "emu/memory/executor.h"

namespace kiln::emu {

// The profile's figures that scalar code needs at each step, as whole cycles.
struct ScalarTiming {
  explicit ScalarTiming(const TimingProfile& timing);

  Cycle instruction;
  Cycle ub_access;
  Cycle dcache_hit;
  unsigned code_line_shift;
};

class Chip {
 public:
  Chip(ProfilePtr chip, const Options& options);

  template <class... Parameters, class... Values>
  void tell(void (Observer::*event)(Parameters...), Values&&... values) {
    for (Observer* observer : observers) (observer->*event)(values...);
  }
  // Must come before anything that could order the core's accesses.
  void tell_quiet_accesses(CoreId core) {
    if (!quiet[core].leases.empty()) quiet[core].tell(observers, scalar_origin(core, 0));
  }
  void tell_all_quiet_accesses();

  void wake_pipe(CoreId core, Pipe pipe, Cycle cycle) {
    state.events.wake(EventQueue::agent(core, index_of(pipe)), cycle);
  }
  void wake_pipes(CoreId core, PipeSet pipes, Cycle cycle) {
    while (!pipes.empty()) wake_pipe(core, pipes.pop(), cycle);
  }
  void wake_scalar(CoreId core, Cycle cycle) {
    state.events.wake(EventQueue::agent(core, EventQueue::kScalarSlot), cycle);
  }

  // A finding after which the run goes on.
  void report(Finding finding);
  // A finding that ends the run.
  void abort(Stop stop, Finding finding);

  // A number that depends on the seed and the arguments alone, not on the order of asking.
  [[nodiscard]] uint64_t random(CoreId core, uint64_t what) const;

  [[nodiscard]] CoreId core_count() const { return static_cast<CoreId>(tracers.size()); }
  [[nodiscard]] SyncMode sync_mode(TaskId task) const { return tasks.sync_mode(task); }
  [[nodiscard]] Origin scalar_origin(CoreId core, uint64_t pc) const {
    const CoreState& owner = state.cores[core];
    return {pc, owner.block.task, owner.stack, core, Pipe::s};
  }

  const ProfilePtr profile;
  const TimingProfile& timing;
  const ScalarTiming scalar_timing;
  const Options options;
  Storage storage;
  Executor executor;
  MachineState state;
  TaskTable tasks;
  CallStacks stacks;
  std::vector<Observer*> observers;
  std::vector<unsigned> tracers;     // by core
  std::vector<QuietAccesses> quiet;  // by core; empty between runs
  bool lockstep = false;
  std::atomic<bool> pausing = false;
  // From this time on, the running core looks up before each instruction; see scalar_unit.cpp.
  Cycle attention = 0;
};

Finding finding_of(const Fault& fault, const Origin& origin, Cycle cycle);

}  // namespace kiln::emu
