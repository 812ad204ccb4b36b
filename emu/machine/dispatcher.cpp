#include "emu/machine/dispatcher.h"

#include "emu/machine/cache_port.h"
#include "emu/machine/chip.h"
#include "emu/machine/scalar_unit.h"

namespace kiln::emu {
namespace {

bool has_ended(const Chip& chip, TaskId task) {
  return chip.state.tasks[task].phase == TaskState::Phase::ended;
}

// Blocks start one after another; under a seed, in any order.
Cycle start_delay(const Chip& chip, CoreId core, const Block& block, unsigned position) {
  const Cycle delay = cycles(chip.timing.block_start * position);
  constexpr Cycle kSkew = 2000;
  if (!chip.options.seed) return delay;
  return delay + chip.random(core, uint64_t{block.task} << 32 | block.index) % kSkew;
}

void place_blocks(Chip& chip, const Task& task, TaskState& progress) {
  const unsigned per_device = chip.profile->cores_per_device();
  const unsigned first = task.launch.device * per_device;
  const KernelKind kind = task.launch.kind;
  const unsigned width = kind == KernelKind::mix ? 1 + cores_per_block(task, CoreKind::aiv) : 1;
  const CoreKind leader = kind == KernelKind::aiv ? CoreKind::aiv : CoreKind::aic;
  unsigned position = 0;
  for (unsigned id = first; id < first + per_device; ++id) {
    if (progress.next_block == task.launch.blocks) return;
    if (kind_of(static_cast<CoreId>(id)) != leader) continue;
    const auto group = std::span(chip.state.cores).subspan(id, width);
    const auto is_idle = [](const CoreState& core) { return core.status == ScalarStatus::idle; };
    if (!std::ranges::all_of(group, is_idle)) continue;
    const Block block{task.id, progress.next_block++};
    for (unsigned member = id; member < id + width; ++member) {
      const auto core = static_cast<CoreId>(member);
      const Cycle start = chip.state.now + start_delay(chip, core, block, position);
      chip.scalar->begin_block(core, block, start);
      ++progress.cores_running;
      chip.tell(&Observer::on_block_begin, core, block, start);
    }
    ++position;
    chip.state.last_progress = chip.state.now;
  }
}

}  // namespace

void dispatch(Chip& chip) {
  MachineState& state = chip.state;
  for (TaskId id = state.first_open_task; id < state.tasks.size(); ++id) {
    const Task& task = chip.tasks[id];
    TaskState& progress = state.tasks[id];
    if (progress.starts_at == kNever) {
      const auto ended = [&](TaskId earlier) { return has_ended(chip, earlier); };
      if (!std::ranges::all_of(task.launch.after, ended)) continue;
      progress.starts_at = state.now + cycles(chip.timing.launch);
    }
    if (progress.starts_at > state.now) {
      state.events.wake(state.events.dispatcher(), progress.starts_at);
      continue;
    }
    if (progress.phase == TaskState::Phase::waiting) {
      progress.phase = TaskState::Phase::running;
      chip.tell(&Observer::on_task_begin, task, state.now);
    }
    place_blocks(chip, task, progress);
  }
}

void end_block(Chip& chip, CoreId core) {
  MachineState& state = chip.state;
  CoreState& owner = state.cores[core];
  const Origin exit = chip.scalar_origin(core, owner.last_pc);
  CachePort(chip, exit, state.now).end_kernel();
  owner.status = ScalarStatus::idle;
  state.last_progress = state.now;
  chip.tell(&Observer::on_block_end, exit, owner.block, state.now);

  const Task& task = chip.tasks[owner.block.task];
  TaskState& progress = state.tasks[task.id];
  if (--progress.cores_running == 0 && progress.next_block == task.launch.blocks) {
    progress.phase = TaskState::Phase::ended;
    while (state.first_open_task < state.tasks.size() && has_ended(chip, state.first_open_task)) {
      ++state.first_open_task;
    }
    chip.tell(&Observer::on_task_end, task, state.now);
  }
  state.events.wake(state.events.dispatcher(), state.now);
}

}  // namespace kiln::emu
