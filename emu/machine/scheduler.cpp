#include "emu/machine/scheduler.h"

#include "emu/machine/cache_port.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/pipes.h"
#include "emu/machine/scalar_unit.h"
#include "emu/machine/stuck.h"

namespace kiln::emu {
namespace {

void act(Chip& chip, EventQueue::Agent agent, Cycle until) {
  const auto core = static_cast<CoreId>(agent / EventQueue::kAgentsPerCore);
  const unsigned slot = agent % EventQueue::kAgentsPerCore;
  if (agent == chip.state.events.dispatcher()) {
    dispatch(chip);
  } else if (slot == EventQueue::kScalarSlot) {
    run_scalar_unit(chip, core, until);
  } else if (slot == EventQueue::kCacheSlot) {
    CachePort(chip, chip.scalar_origin(core, chip.state.cores[core].last_pc), chip.state.now)
        .evict_at_random();
  } else {
    chip.tell_quiet_accesses(core);
    advance_pipe(chip, core, static_cast<Pipe>(slot));
  }
}

Stop take_events(Chip& chip, Cycle until) {
  MachineState& state = chip.state;
  while (state.stop == Stop::finished) {
    const EventQueue::Event event = state.events.next();
    if (event.cycle == kNever) {
      if (!state.open_tasks.empty()) abort_deadlocked(chip);
      break;
    }
    if (chip.pausing.load(std::memory_order_relaxed)) return Stop::paused;
    if (event.cycle > until) {
      state.now = std::max(state.now, until);
      return Stop::paused;
    }
    if (event.cycle > chip.options.max_cycles) {
      state.now = chip.options.max_cycles;
      abort_over_budget(chip);
      break;
    }
    state.events.cancel(event.agent);
    state.now = event.cycle;
    act(chip, event.agent, until);
  }
  return state.stop;
}

}  // namespace

Stop run_events(Chip& chip, Cycle until) {
  const Stop stop = take_events(chip, until);
  chip.tell_all_quiet_accesses();
  chip.pausing = false;
  if (stop != Stop::paused) chip.executor.catch_up();
  return stop;
}

}  // namespace kiln::emu
