// The core whose scalar unit is running, and what its current instruction has asked for.
#pragma once

#include "emu/cpu/program.h"
#include "emu/machine/chip.h"

namespace kiln::emu {

struct Turn {
  Turn(Chip& chip, CoreId id)
      : chip(chip),
        id(id),
        core(chip.state.cores[id]),
        task(chip.tasks[core.block.task]),
        program(chip.tasks.program(core.block.task)) {
    using memory_map::kStack;
    const std::span<std::byte> local = chip.storage.on_chip(Space::local, id);
    locals = {{{kStack.base, local.first(kStack.bytes)},
               {memory_map::kGlobals.base, local.subspan(kStack.bytes, program.globals_bytes())}}};
  }

  [[nodiscard]] Origin origin() const {
    return {core.pc, core.block.task, core.stack, id, Pipe::s};
  }
  void pay_attention() const { chip.attention = 0; }
  void look_for_pause() const {
    if (chip.pausing.load(std::memory_order_relaxed)) pay_attention();
  }

  // Whether everything before the core's time has happened. If not, the instruction is run again.
  bool await_turn() {
    const EventQueue::Agent self = EventQueue::agent(id, EventQueue::kScalarSlot);
    must_retry = !chip.state.events.is_next(self, core.time);
    if (!must_retry) chip.state.now = core.time;
    return !must_retry;
  }

  // The same, for what only the core's own pipes can affect.
  bool await_own_pipes() {
    must_retry = chip.state.events.next_of_pipes(id) <= core.time;
    if (must_retry) wait_after = ScalarStatus::trailing;
    return !must_retry;
  }

  // Whether the AIC and the AIVs of its block can reach each other's buffers.
  [[nodiscard]] bool shares_buffers() const {
    return task.launch.kind == KernelKind::mix && chip.profile->has(isa::Feature::l0c_to_ub);
  }

  Chip& chip;
  const CoreId id;
  CoreState& core;
  const Task& task;
  const Program& program;
  std::array<PrivateMemory<std::byte>, 2> locals;  // the stack and the globals

  Cycle cost = 0;
  bool must_retry = false;
  bool polls = false;  // it is run again, but has taken its time
  std::optional<ScalarStatus> wait_after;
};

}  // namespace kiln::emu
