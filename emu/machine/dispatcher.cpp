#include "emu/machine/dispatcher.h"

#include <utility>

#include "emu/cpu/program.h"
#include "emu/machine/cache_port.h"
#include "emu/machine/calling_convention.h"
#include "emu/machine/chip.h"
#include "isa/table/special_registers.h"

namespace kiln::emu {
namespace {

bool has_ended(MachineState& state, TaskId task) {
  return task < state.first_open_task || state.progress_of(task).phase == TaskState::Phase::ended;
}

// Blocks start one after another, and then each core sets itself up; under a seed, in any order.
Cycle start_delay(const Chip& chip, CoreId core, const Block& block, unsigned position) {
  const Cycle delay = cycles(chip.timing.block_start * position + chip.timing.block_setup);
  constexpr Cycle kSkew = 2000;
  if (!chip.options.seed) return delay;
  return delay + chip.random(core, uint64_t{block.task} << 32 | block.index) % kSkew;
}

void begin_block(Chip& chip, CoreId id, const Block& block, Cycle start) {
  constexpr Cycle kCyclesBeforeProbing = 2000;
  CoreState& core = chip.state.cores[id];
  const Task& task = chip.tasks[block.task];
  const Program& program = chip.tasks.program(block.task);
  const bool first_use = !std::exchange(core.used, true);
  if (first_use || &chip.tasks.program(core.block.task) != &program) core.icache.lines.clear();
  core.icache.current = 0;
  core.status = ScalarStatus::ready;
  core.block = block;
  core.last_pc = core.pc =
      kind_of(id) == CoreKind::aic ? task.kernel.aic_entry : task.kernel.aiv_entry;
  core.stack = 0;
  core.time = start;
  core.unknown_registers = 0;
  core.spin = {.next_arming = start + kCyclesBeforeProbing};
  core.families.clear();
  core.flags.resize(kPipeCount * kPipeCount * kEventIds);
  core.registers = {};
  chip.quiet[id].accesses_told = 0;
  std::byte* locals = chip.storage.on_chip(Space::local, id).data();
  load_globals(program.image(), locals, first_use);
  pass_arguments(task.launch.arguments, core.registers, locals);
  chip.wake_scalar(id, start);
}

// Equal for tasks whose blocks need the same cores.
unsigned demand_of(const Task& task) {
  const unsigned cores =
      cores_per_block(task, CoreKind::aic) * 4 + cores_per_block(task, CoreKind::aiv);
  return task.launch.device * 8 + cores;
}

void release(Chip& chip, TaskId task) {
  chip.state.progress_of(task).starts_at = chip.state.now + cycles(chip.timing.launch);
  chip.state.starting.push_back(task);
}

void start_due_tasks(Chip& chip) {
  MachineState& state = chip.state;
  std::vector<TaskId> due;
  for (; !state.starting.empty(); state.starting.pop_front()) {
    const Cycle starts_at = state.progress_of(state.starting.front()).starts_at;
    if (starts_at > state.now) {
      state.events.wake(state.events.dispatcher(), starts_at);
      break;
    }
    due.push_back(state.starting.front());
  }
  std::ranges::sort(due);
  for (const TaskId id : due) {
    state.progress_of(id).phase = TaskState::Phase::running;
    state.unplaced[demand_of(chip.tasks[id])].insert(id);
    chip.tell(&Observer::on_task_begin, chip.tasks[id], state.now);
  }
}

// The vendor's runtime starts each kernel in its default mode, in which fp16 keeps infinities and
// NaN. Assembly has no runtime.
void set_overflow_mode(const Task& task, CoreState& core) {
  constexpr uint64_t kKeepsInfinities = uint64_t{1} << 48;
  if (task.launch.image->language != linker::Language::cpp) return;
  core.special[index_of(isa::SpecialRegister::ctrl)] |= kKeepsInfinities;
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
      begin_block(chip, core, block, start);
      set_overflow_mode(task, chip.state.cores[core]);
      ++progress.cores_running;
      chip.tell(&Observer::on_block_begin, core, block, start);
    }
    ++position;
    chip.state.note_progress(chip.state.now);
  }
}

}  // namespace

void admit_task(Chip& chip, const Task& task) {
  MachineState& state = chip.state;
  TaskState& progress = state.open_tasks.emplace_back();
  for (const TaskId earlier : task.launch.after) {
    if (has_ended(state, earlier)) continue;
    state.progress_of(earlier).successors.push_back(task.id);
    ++progress.open_predecessors;
  }
  if (progress.open_predecessors == 0) release(chip, task.id);
  state.events.wake(state.events.dispatcher(), state.now);
}

// A task that is left with blocks has found no cores, and nor would any behind it in its line.
void dispatch(Chip& chip) {
  start_due_tasks(chip);
  for (TaskId from = 0;;) {
    std::set<TaskId>* oldest = nullptr;
    for (auto& [demand, line] : chip.state.unplaced) {
      if (line.empty() || *line.begin() < from) continue;
      if (oldest == nullptr || *line.begin() < *oldest->begin()) oldest = &line;
    }
    if (oldest == nullptr) return;
    const Task& task = chip.tasks[*oldest->begin()];
    TaskState& progress = chip.state.progress_of(task.id);
    place_blocks(chip, task, progress);
    if (progress.next_block == task.launch.blocks) oldest->erase(oldest->begin());
    from = task.id + 1;
  }
}

void end_block(Chip& chip, CoreId core) {
  MachineState& state = chip.state;
  CoreState& owner = state.cores[core];
  const Origin exit = chip.scalar_origin(core, owner.last_pc);
  CachePort(chip, exit, state.now).end_kernel();
  owner.status = ScalarStatus::idle;
  state.note_progress(state.now);
  chip.tell(&Observer::on_block_end, exit, owner.block, state.now);

  const Task& task = chip.tasks[owner.block.task];
  TaskState& progress = state.progress_of(task.id);
  if (--progress.cores_running == 0 && progress.next_block == task.launch.blocks) {
    progress.phase = TaskState::Phase::ended;
    for (const TaskId successor : std::exchange(progress.successors, {})) {
      if (--state.progress_of(successor).open_predecessors == 0) release(chip, successor);
    }
    while (!state.open_tasks.empty() && has_ended(state, state.first_open_task)) {
      state.open_tasks.pop_front();
      ++state.first_open_task;
    }
    chip.tell(&Observer::on_task_end, task, state.now);
  }
  state.events.wake(state.events.dispatcher(), state.now);
}

}  // namespace kiln::emu
