#include "emu/machine/scalar_unit.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <utility>

#include "emu/machine/calling_convention.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/spin.h"
#include "emu/machine/stuck.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kMaxFreeInstructions = uint64_t{1} << 24;
// A core that never yields would starve the others, and Ctrl-C.
constexpr Cycle kLongestTurn = 1 << 18;

}  // namespace

void ScalarUnit::put_registers_away() {
  if (id_ != kNoCore) engine_->save(core_->registers);
  id_ = kNoCore;
}

void ScalarUnit::bring_in(CoreId core) {
  if (id_ == core) return;
  put_registers_away();
  id_ = core;
  core_ = &chip_.state.cores[core];
  program_ = chip_.task_programs[core_->block.task];
  context_ = {
      chip_.profile.get(),  &chip_.tasks[core_->block.task], program_, core, core_->block.index,
      chip_.options.devices};
  engine_ = &program_->engine();
  engine_->load(core_->registers);
  locals_ = chip_.storage.on_chip(Space::local, core).data();
}

void ScalarUnit::begin_block(CoreId id, const Block& block, Cycle start) {
  put_registers_away();
  CoreState& core = chip_.state.cores[id];
  const Task& task = chip_.tasks[block.task];
  const bool first_use = !core.used;
  if (first_use || chip_.task_programs[core.block.task] != chip_.task_programs[block.task]) {
    core.cached_code.clear();
  }
  core.status = ScalarStatus::ready;
  core.used = true;
  core.block = block;
  core.last_pc = core.pc =
      kind_of(id) == CoreKind::aic ? task.kernel.aic_entry : task.kernel.aiv_entry;
  core.stack = 0;
  core.time = start;
  core.code_line = 0;
  core.unknown_registers = 0;
  core.spin = {.next_arming = start + 2000};
  core.families.clear();
  core.flags.resize(kPipeCount * kPipeCount * kEventIds);
  core.registers.clear();
  bring_in(id);
  load_globals(program_->image(), locals_, first_use);
  pass_arguments(task.launch.arguments, *engine_, locals_);
  chip_.wake_scalar(id, start);
}

uint64_t ScalarUnit::read_register(CoreId core, unsigned index) {
  const CoreState& state = chip_.state.cores.at(core);
  if (index == reg::kPc) return state.pc;
  if (!state.used || index >= reg::kCount) return 0;
  // An observer may ask about another core while one is running.
  const CoreId running = id_;
  bring_in(core);
  const uint64_t value = engine_->read(index);
  if (running != kNoCore) bring_in(running);
  return value;
}

void ScalarUnit::write_register(CoreId core, unsigned index, uint64_t value) {
  CoreState& state = chip_.state.cores.at(core);
  if (!state.used || index >= reg::kCount) return;
  if (index == reg::kPc) {
    state.pc = value;
    return;
  }
  bring_in(core);
  engine_->write(index, value);
}

// Ends the wait that the core is in, if it is over.
bool ScalarUnit::may_continue() {
  CoreState& core = *core_;
  const Cycle now = chip_.state.now;
  Origin waiter = chip_.scalar_origin(id_, core.last_pc);
  switch (core.status) {
    case ScalarStatus::syncing:
      if (!core.pipe(Pipe::s).idle()) return false;
      break;
    case ScalarStatus::queue_full:
      if (core.pipe(core.full_pipe).queue.size() >
          chip_.profile->queue_depth[index_of(core.full_pipe)]) {
        return false;
      }
      if (now > core.time) {
        chip_.tell(&Observer::on_stall, Stall{waiter, StallReason::queue_full, core.time, now});
      }
      break;
    case ScalarStatus::ordering:
      waiter.pc = core.pc;
      chip_.tell(&Observer::on_stall, Stall{waiter, StallReason::supplied_order, core.time, now});
      break;
    default:
      break;
  }
  core.status = ScalarStatus::ready;
  core.time = std::max(core.time, now);
  return true;
}

void ScalarUnit::resume(CoreId id, Cycle until) {
  CoreState& core = chip_.state.cores[id];
  if (core.status == ScalarStatus::idle) return;
  if (core.status == ScalarStatus::faulted)
    return chip_.abort(core.fault->kind == FindingKind::budget ? Stop::budget : Stop::fault,
                       *core.fault);
  if (core.status == ScalarStatus::draining) {
    if (std::ranges::all_of(core.pipes, &PipeState::idle)) end_block(chip_, id);
    return;
  }
  bring_in(id);
  if (!may_continue()) return;

  until_ = std::min({until, chip_.options.max_cycles, core.time + kLongestTurn});
  instruction_cycles_ = cycles(chip_.timing.scalar_instruction);
  code_line_shift_ =
      static_cast<unsigned>(std::bit_width(cycles(chip_.timing.icache_line_bytes) | 4)) - 1;
  attention_ = 0;
  stopped_ = false;
  engine_->run(core.pc);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (stopped_) return;
  // The engine stopped by itself, so the last instruction was bad, or jumped out of the code.
  const uint64_t target = engine_->read(reg::kPc);
  staged_store_bytes_ = 0;
  try {
    if (target == core.last_pc || program_->slot(target).kind != Slot::Kind::data) {
      core.pc = core.last_pc;
      if (target % 4 == 0) fault_on_word({Slot::Kind::illegal});
    }
    core.pc = target;
    fault_on_word({});
  } catch (const Fault& fault) {
    fail(fault, core.last_pc);
  }
}

void ScalarUnit::hook(uc_struct*, uint64_t pc, uint32_t, void* unit) {
  auto& self = *static_cast<ScalarUnit*>(unit);
  try {
    if (!self.stopped_) self.step(pc);
  } catch (const Fault& fault) {
    const bool in_code = self.program_->slot(pc).kind != Slot::Kind::data;
    self.fail(fault, in_code ? pc : self.core_->last_pc);
  } catch (...) {
    self.failure_ = std::current_exception();
    self.yield(ScalarStatus::ready);
  }
}

inline void ScalarUnit::step(uint64_t pc) {
  const Slot slot = program_->slot(pc);
  if (slot.kind == Slot::Kind::operand) return;
  CoreState& core = *core_;
  core.pc = pc;
  if ((core.time >= attention_ || pc == core.spin.pc) && !attend(slot)) return;
  cost_ = instruction_cycles_;
  if (slot.kind != Slot::Kind::plain && !execute(slot)) return;
  retire();
}

inline void ScalarUnit::retire() {
  CoreState& core = *core_;
  core.announced = false;
  core.last_pc = core.pc;
  if (core.free_of_charge) {
    if (++core.free_instructions < kMaxFreeInstructions) return;
    throw Fault(
        FindingKind::budget,
        fmt::format("a vector function has not ended after {} instructions", kMaxFreeInstructions),
        "check its loop bounds");
  }
  core.time += cost_;
  core.pipe(Pipe::s).busy += cost_;
  if (core.pc >> code_line_shift_ != core.code_line) fetch();
}

void ScalarUnit::fetch() {
  CoreState& core = *core_;
  core.code_line = core.pc >> code_line_shift_;
  const bool hit = std::erase(core.cached_code, core.code_line) != 0;
  core.cached_code.push_back(core.code_line);
  if (hit) return;
  const double capacity =
      kind_of(id_) == CoreKind::aic ? chip_.timing.icache_bytes_aic : chip_.timing.icache_bytes_aiv;
  if (core.cached_code.size() > cycles(capacity) >> code_line_shift_) {
    core.cached_code.erase(core.cached_code.begin());
  }
  const Cycle from = std::exchange(core.time, core.time + cycles(chip_.timing.icache_miss));
  chip_.tell(&Observer::on_stall, Stall{origin(), StallReason::cache_miss, from, core.time});
}

// Everything that is rare before an instruction. False if the core has yielded.
bool ScalarUnit::attend(Slot slot) {
  CoreState& core = *core_;
  if (staged_store_bytes_ != 0) finish_structure_store();
  if (wait_after_) {
    yield(*wait_after_);
    return false;
  }
  const bool probed = core.pc == core.spin.pc;
  const bool needs_turn = chip_.lockstep || (probed && is_spinning(core));
  if (core.time > until_ || chip_.pausing.load(std::memory_order_relaxed) ||
      (needs_turn && !await_turn())) {
    yield(ScalarStatus::ready);
    return false;
  }
  if (!core.announced) {
    core.announced = true;
    if (probed) {
      visit_probe(core, *engine_);
      if (needs_turn && core.spin.first_match < core.time && core.spin.last_match == core.time &&
          everything_is_stuck(chip_)) {
        abort_deadlocked(chip_);
        yield(ScalarStatus::ready);
        return false;
      }
    }
    if (core.time >= core.spin.next_arming) arm_probe(core, *engine_);
    if (core.spin.counters != 0) follow_counters(core, *program_);
    if (core.unknown_registers != 0) follow_skipped_data(slot);
    if (chip_.tracers[id_] != 0 && core.pc != memory_map::kExit) {
      chip_.tell(&Observer::on_instruction, origin(), core.time);
      if (chip_.pausing) {
        yield(ScalarStatus::ready);
        return false;
      }
    }
  }
  const bool every_instruction = chip_.lockstep || chip_.tracers[id_] != 0 ||
                                 core.unknown_registers != 0 || core.spin.counters != 0;
  attention_ = every_instruction ? 0 : std::min(until_ + 1, core.spin.next_arming);
  return true;
}

// False if the instruction has not run.
bool ScalarUnit::execute(Slot slot) {
  CoreState& core = *core_;
  must_retry_ = false;
  switch (slot.kind) {
    case Slot::Kind::load_store:
      if (load_or_store(program_->load_store(slot))) return true;
      break;
    case Slot::Kind::npu:
      if (issue(program_->npu(slot))) return true;
      break;
    case Slot::Kind::call:
      core.stack = chip_.stacks.call(core.stack, core.pc + 4);
      return true;
    case Slot::Kind::ret:
      core.stack = chip_.stacks.caller_of(core.stack);
      return true;
    case Slot::Kind::fence:
      fence();
      return true;
    default:
      if (core.pc != memory_map::kExit) fault_on_word(slot);
      if (core.free_of_charge) {
        throw Fault(FindingKind::illegal, "the kernel returns inside a vector function",
                    "end the vector function first");
      }
      core.spin = {};
      wait_after_ = ScalarStatus::draining;
  }
  core.announced = wait_after_ != ScalarStatus::draining;
  if (std::exchange(polls_, false)) retire();
  yield(wait_after_.value_or(ScalarStatus::ready));
  return false;
}

void ScalarUnit::fault_on_word(Slot slot) const {
  const std::byte* bytes = program_->constants(core_->pc, 4);
  if (slot.kind == Slot::Kind::data || bytes == nullptr) {
    const bool fell_through = core_->pc == core_->last_pc + 4 ||
                              program_->slot(core_->pc - 4).kind == Slot::Kind::operand;
    throw Fault(FindingKind::illegal,
                fmt::format("execution reaches {:#x}, which holds no instruction", core_->pc),
                fell_through ? "end the kernel with `ret`, and keep data out of its way"
                             : "check the branch target, and that x30 is saved around calls");
  }
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const bool trap = (word & 0xffe0001f) == 0xd4200000;
  throw Fault(trap ? FindingKind::assertion : FindingKind::illegal,
              trap ? "the kernel traps" : fmt::format("illegal instruction {:#010x}", word),
              trap ? "see what leads to the trap"
                   : "the scalar unit runs ARMv8.0-A without system instructions; check the word");
}

void ScalarUnit::yield(ScalarStatus status) {
  wait_after_.reset();
  stopped_ = true;
  engine_->stop();
  core_->status = status;
  // A pipe wakes the core from these two, since what it waits for is still to come.
  if (status != ScalarStatus::ordering &&
      (status != ScalarStatus::syncing || core_->pipe(Pipe::s).idle())) {
    chip_.wake_scalar(id_, core_->time);
  }
}

void ScalarUnit::fail(const Fault& fault, uint64_t pc) {
  core_->pc = pc;
  core_->fault = finding_of(fault, origin(), core_->time);
  yield(ScalarStatus::faulted);
}

bool ScalarUnit::await_turn() {
  MachineState& state = chip_.state;
  must_retry_ = !state.events.is_next(EventQueue::agent(id_, EventQueue::kScalarSlot), core_->time);
  if (!must_retry_) state.now = core_->time;
  return !must_retry_;
}

void ScalarUnit::queue(Pipe pipe, Command::Body&& body) {
  CoreState& core = *core_;
  Origin from = origin();
  from.pipe = pipe;
  PipeState& target = core.pipe(pipe);
  const CommandPtr& command = target.queue.emplace_back(std::make_shared<Command>(
      from, mnemonic_, ++core.commands_issued, core.time, std::move(body)));
  if (target.queue.size() == 1) chip_.wake_pipe(id_, pipe, std::max(core.time + 1, target.free_at));
  if (pipe == Pipe::s) {
    wait_after_ = ScalarStatus::syncing;
  } else if (!wait_after_ && target.queue.size() > chip_.profile->queue_depth[index_of(pipe)]) {
    wait_after_ = ScalarStatus::queue_full;
    core.full_pipe = pipe;
  }
  if (wait_after_) attention_ = 0;
  chip_.tell(&Observer::on_issue, command);
}

void ScalarUnit::fence() {
  CoreState& core = *core_;
  if (core.dcache.written_back_at > core.time) {
    const Cycle from = std::exchange(core.time, core.dcache.written_back_at);
    chip_.tell(&Observer::on_stall, Stall{origin(), StallReason::fence, from, core.time});
  }
  chip_.tell(&Observer::on_fence, origin(), core.time);
}

}  // namespace kiln::emu
