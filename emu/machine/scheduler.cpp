#include "emu/machine/scheduler.h"

#include "emu/machine/cache_port.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/pipes.h"
#include "emu/machine/scalar_unit.h"
#include "emu/machine/spin.h"
#include "emu/machine/stuck.h"

namespace kiln::emu {
namespace {

using Event = EventQueue::Event;

// A core that never needs the others would starve them.
constexpr Cycle kFurthestAhead = 1 << 16;

void act(Chip& chip, Event event, Cycle until) {
  const CoreId core = EventQueue::core_of(event.agent);
  const unsigned slot = EventQueue::slot_of(event.agent);
  chip.state.events.cancel(event.agent);
  chip.state.now = event.cycle;
  if (slot == EventQueue::kScalarSlot) {
    run_scalar_unit(chip, core, until);
  } else if (slot == EventQueue::kCacheSlot) {
    CachePort(chip, chip.scalar_origin(core, chip.state.cores[core].last_pc), chip.state.now)
        .evict_at_random();
  } else if (core == chip.core_count()) {
    dispatch(chip);
  } else {
    chip.tell_quiet_accesses(core);
    advance_pipe(chip, core, static_cast<Pipe>(slot));
  }
}

bool is_private(const CoreState& core, Event event) {
  if (core.waits_for_a_peer() || is_spinning(core)) return false;
  const unsigned slot = EventQueue::slot_of(event.agent);
  if (slot < kPipeCount) return advances_privately(core.pipes[slot], event.cycle);
  return slot == EventQueue::kScalarSlot && core.waits_for_own_pipes();
}

// Takes the events of the core in focus for as long as they are the earliest, or private.
void follow_core(Chip& chip, CoreId id, Cycle until) {
  MachineState& state = chip.state;
  const Cycle last = std::min({until, chip.options.max_cycles, state.now + kFurthestAhead});
  Cycle clock = state.now;
  while (state.stop == Stop::finished && !chip.pausing.load(std::memory_order_relaxed)) {
    const Event event = state.events.next_in_focus();
    if (event.cycle > last) break;
    const bool is_earliest = state.events.precedes_other_cores(event);
    if (!is_earliest && (chip.lockstep || !is_private(state.cores[id], event))) break;
    act(chip, event, until);
    if (is_earliest) clock = state.now;
  }
  state.furthest = std::max(state.furthest, state.now);
  state.now = clock;
}

Stop take_events(Chip& chip, Cycle until) {
  MachineState& state = chip.state;
  while (state.stop == Stop::finished) {
    const Event event = state.events.focus_on_next();
    if (event.cycle == kNever) {
      state.now = std::max(state.now, state.furthest);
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
    act(chip, event, until);
    if (event.agent != state.events.dispatcher()) {
      follow_core(chip, EventQueue::core_of(event.agent), until);
    }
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
