// The inside of a Machine, shared by the scheduler, the pipes and the scalar unit.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "emu/chip/timing_profile.h"
#include "emu/machine/state.h"
#include "emu/memory/executor.h"

namespace kiln::emu {

class Program;
class ScalarUnit;

// Interned chains of return addresses. It only grows, so snapshots leave it out.
class CallStacks {
 public:
  StackId call(StackId caller, uint64_t return_address);
  [[nodiscard]] StackId caller_of(StackId stack) const { return frames_[stack].caller; }
  [[nodiscard]] uint64_t return_address(StackId stack) const { return frames_[stack].address; }

 private:
  struct Frame {
    StackId caller = 0;
    uint64_t address = 0;
    StackId last_callee = 0;  // a loop makes the same call again
  };
  std::vector<Frame> frames_{1};
  std::map<std::pair<StackId, uint64_t>, StackId> ids_;
};

class Chip {
 public:
  Chip(Machine& machine, ProfilePtr chip, const Options& options);
  ~Chip();

  template <class... Parameters, class... Values>
  void tell(void (Observer::*event)(Parameters...), Values&&... values) {
    for (Observer* observer : observers) (observer->*event)(values...);
  }

  void wake_pipe(CoreId core, Pipe pipe, Cycle cycle) {
    state.events.wake(EventQueue::agent(core, index_of(pipe)), cycle);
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

  [[nodiscard]] SyncMode sync_mode(TaskId task) const;
  [[nodiscard]] Origin scalar_origin(CoreId core, uint64_t pc) const;

  Machine& machine;
  const ProfilePtr profile;
  const TimingProfile& timing;
  const Options options;
  Storage storage;
  Executor executor;
  MachineState state;
  std::deque<Task> tasks;
  std::vector<Program*> task_programs;
  std::vector<std::unique_ptr<Program>> programs;
  CallStacks stacks;
  std::unique_ptr<ScalarUnit> scalar;
  std::vector<Observer*> observers;
  std::vector<unsigned> tracers;  // by core
  bool lockstep = false;
  std::atomic<bool> pausing = false;
};

Finding finding_of(const Fault& fault, const Origin& origin, Cycle cycle);

}  // namespace kiln::emu
