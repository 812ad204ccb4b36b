#include "emu/machine/chip.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/pipes.h"

namespace kiln::emu {
namespace {

struct Parties {
  std::vector<CoreId> setters;
  std::vector<CoreId> receivers;
  unsigned counter = 0;
};

// Empty while some block of the task has no core, since that block can never set.
std::vector<CoreId> cores_of_task(const Chip& chip, const Task& task, CoreKind kind) {
  std::vector<CoreId> cores;
  for (CoreId id = 0; id < chip.core_count(); ++id) {
    const CoreState& core = chip.state.cores[id];
    if (kind_of(id) == kind && core.used && core.block.task == task.id) cores.push_back(id);
  }
  if (cores.size() < size_t{task.launch.blocks} * cores_per_block(task, kind)) cores.clear();
  return cores;
}

Parties parties_of(const Chip& chip, const Command& command) {
  const auto [mode, id] = std::get<CrossSet>(command.body);
  const CoreId core = command.origin.core;
  const Task& task = chip.tasks[command.origin.task];
  const bool from_aic = kind_of(core) == CoreKind::aic;
  if (mode == 0) {
    const auto all = cores_of_task(chip, task, kind_of(core));
    return {all, all, id};
  }
  if (mode == kAllDevicesMode) {
    std::vector<CoreId> twins;
    const unsigned step = chip.profile->cores_per_device();
    for (unsigned twin = core % step; twin < chip.state.cores.size(); twin += step) {
      twins.push_back(static_cast<CoreId>(twin));
    }
    return {twins, twins, id};
  }
  if (mode == 4) {
    if (from_aic) return {{core}, {aiv_of(core, id / kCrossIds)}, kCrossIds + id % kCrossIds};
    return {{core}, {aic_of(core)}, core % kCoresPerCluster * kCrossIds + id % kCrossIds};
  }
  std::vector<CoreId> aivs{aiv_of(core, 0), aiv_of(core, 1)};
  if (task.launch.kind == KernelKind::mix) aivs.resize(cores_per_block(task, CoreKind::aiv));
  if (mode == 1) return {aivs, aivs, id};
  return from_aic ? Parties{{core}, aivs, id} : Parties{aivs, {aic_of(core)}, id};
}

}  // namespace

void fire_cross_set(Chip& chip, const CommandPtr& command) {
  MachineState& state = chip.state;
  state.cores[command->origin.core].cross_sets.push_back(command);
  const CrossSet set = std::get<CrossSet>(command->body);
  const auto oldest_of = [&](CoreId core) {
    return std::ranges::find_if(state.cores[core].cross_sets, [&](const CommandPtr& other) {
      const CrossSet& candidate = std::get<CrossSet>(other->body);
      return candidate.mode == set.mode && candidate.id == set.id;
    });
  };
  const auto has_set = [&](CoreId core) {
    return oldest_of(core) != state.cores[core].cross_sets.end();
  };
  const Parties parties = parties_of(chip, *command);
  if (parties.setters.empty() || !std::ranges::all_of(parties.setters, has_set)) return;

  std::vector<CommandPtr> sets;
  for (const CoreId core : parties.setters) {
    const auto oldest = oldest_of(core);
    sets.push_back(std::move(*oldest));
    state.cores[core].cross_sets.erase(oldest);
  }
  for (const CoreId id : parties.receivers) {
    CoreState& core = state.cores[id];
    ++core.counters[parties.counter].sets;
    core.counters[parties.counter].last_set = command->origin;
    // A cycle later, since a lower core may already have had its turn in this one.
    chip.wake_pipes(id, core.blocked_on(StallReason::cross_core), state.now + 1);
  }
  state.note_progress(state.now);
  chip.tell(&Observer::on_cross_signal,
            CrossSignal{sets, parties.receivers, static_cast<uint8_t>(parties.counter), state.now});
}

}  // namespace kiln::emu
