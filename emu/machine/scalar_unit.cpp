// A core has a time of its own, which runs ahead of the machine's clock for as long as nothing can
// tell. When an instruction needs shared state and it is not yet the core's turn, the core
// *yields*, and tries that instruction again when the clock gets there.
//
// Most instructions run in *bursts* on the Cpu, which are paid for afterwards. Between two bursts
// comes a *step*: one instruction that needs more, such as an access to shared memory, or the first
// in a line of code. Whatever else is due (tracing, a pause, the probe for endless loops, the end
// of the turn) sets a time of *attention*, which no burst passes.
//
// Work that is *private*, on registers and the stack alone, commutes with everything. So when a
// core has done nothing else for a whole turn, all cores do what private work they can on several
// threads.
#include "emu/machine/scalar_unit.h"

#include <fmt/core.h>

#include <utility>

#include "emu/cpu/chain.h"
#include "emu/cpu/transfer.h"
#include "emu/machine/core_issuer.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/skipped_flow.h"
#include "emu/machine/spin.h"
#include "emu/machine/stuck.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kMaxFreeInstructions = uint64_t{1} << 24;
// Of one burst, whose instructions may take no time.
constexpr uint64_t kMostAtOnce = uint64_t{1} << 20;
// A core that never yields would starve the others.
constexpr Cycle kLongestTurn = 1 << 18;
// When the whole machine has got nowhere for this long, one core may run on by itself. If that
// takes it past the budget, the others need not get there too.
constexpr Cycle kLongSilence = 1 << 26;

class ScalarUnit final : private CallPort, private NpuPort {
 public:
  ScalarUnit(Chip& chip, CoreId id, Cycle until)
      : turn_(chip, id),
        chip_(chip),
        core_(turn_.core),
        port_(turn_),
        issuer_(turn_, port_),
        cpu_{
            .code = &turn_.program.code(), .read_only = {turn_.program.constants()}, .calls = this},
        quiet_(chip.quiet[id]),
        until_(std::min(until, chip.options.max_cycles)),
        turn_end_(std::min(until_, core_.time + kLongestTurn)) {
    // A timing-only run follows skipped data through the stack too.
    if (!chip.options.timing_only) cpu_.writable = turn_.locals;
  }

  // Whether the turn was a whole one, and private.
  bool run() {
    turn_.pay_attention();
    try {
      while (step()) {
        burst(chip_.attention, true);
        if (!turn_.must_retry) continue;
        give_way();
        break;
      }
    } catch (const Fault& fault) {
      if (turn_.program.slot(core_.pc).kind == Slot::Kind::data) core_.pc = core_.last_pc;
      core_.fault = finding_of(fault, turn_.origin(), core_.time);
      yield(ScalarStatus::faulted);
    } catch (...) {
      yield(ScalarStatus::ready);
      throw;
    }
    return !touched_shared_ && core_.time > turn_end_;
  }

  // Touches nothing but the core, and leaves its wake-up to the caller.
  void run_privately() {
    is_private_ = true;
    while (core_.time <= until_ && !is_spinning(core_) && next_is_private()) {
      if (!std::exchange(core_.announced, true)) announce({Slot::Kind::a64}, false);
      turn_.cost = turn_.program.cycles_at(core_.pc);
      const uint64_t next_pc = execute(turn_.program.a64(core_.pc)).value_or(core_.pc);
      retire();
      core_.pc = next_pc;
      if (core_.spin.counters == 0) burst(std::min(until_ + 1, core_.spin.next_arming), false);
    }
  }

 private:
  using Opcode = isa::a64::Opcode;

  bool enter_call(uint64_t return_address) override {
    if (is_private_ && !chip_.stacks.knows(core_.stack, return_address)) return false;
    core_.stack = chip_.stacks.call(core_.stack, return_address);
    return true;
  }
  void leave_call() override { core_.stack = chip_.stacks.caller_of(core_.stack); }

  // The burst goes on after an instruction that has taken its usual time and changed no plans.
  Ran run_npu(uint64_t pc, Cycle now) override {
    const Slot slot = turn_.program.slot(pc);
    if (slot.kind != Slot::Kind::npu) return {};
    const NpuSite& site = turn_.program.npu(slot);
    const Cycle attention = chip_.attention, usual = turn_.program.cycles_at(pc);
    spend(now - core_.time);
    core_.pc = pc;
    turn_.cost = usual;
    touched_shared_ = true;
    const bool has_run = issuer_.issue(site);
    const auto bytes = static_cast<uint32_t>(site.bytes);
    if (has_run && turn_.cost == usual && core_.time == now && chip_.attention == attention &&
        !core_.free_of_charge) [[likely]] {
      return {bytes};
    }
    burst_is_paid_ = true;
    if (!has_run) return {};
    retire();
    return {bytes, false};
  }

  [[nodiscard]] bool is_local(const isa::a64::Instruction& access) const {
    return cpu_.find_writable(cpu::address_of(access, core_.registers), access.bytes) != nullptr;
  }

  [[nodiscard]] bool next_is_private() const {
    if (turn_.program.slot(core_.pc).kind != Slot::Kind::a64 ||
        !core_.icache.holds(core_.pc >> chip_.scalar_timing.code_line_shift)) {
      return false;
    }
    const isa::a64::Instruction& next = turn_.program.a64(core_.pc);
    if (next.accesses_memory()) return is_local(next);
    if (next.is_call()) return chip_.stacks.knows(core_.stack, core_.pc + 4);
    // The rest may fault.
    return next.opcode == Opcode::nop || next.is_between(Opcode::add, Opcode::write_fpsr) ||
           next.is_branch() || next.is_between(Opcode::fadd, Opcode::ext);
  }

  // Within these addresses, and not to the instruction that the probe is at.
  [[nodiscard, gnu::always_inline]] Cpu::Progress run_cpu(Cpu::Limits limits) {
    if (core_.pc <= core_.spin.pc) {
      limits.end = std::min(limits.end, core_.spin.pc);
    } else {
      limits.begin = std::max(limits.begin, core_.spin.pc + 4);
    }
    cpu_.fingerprint = core_.spin.pc != 0 ? &core_.memory_fingerprint : nullptr;
    const Cpu::Progress progress =
        cpu::run_chain(cpu_, core_.registers, core_.pc, limits, core_.time);
    if (progress.instructions != 0) core_.last_pc = progress.last_pc;
    core_.pc = progress.pc;
    return progress;
  }

  void paid_burst(Cycle end) {
    const unsigned shift = chip_.scalar_timing.code_line_shift;
    for (uint64_t chains = 0; chains < kMostAtOnce / cpu::kLongestChain; ++chains) {
      const uint64_t line = core_.icache.current << shift;
      const Cycle start = core_.time;
      const Cpu::Progress progress = run_cpu(
          {.begin = line, .end = line + (uint64_t{1} << shift), .cycles = end - core_.time});
      if (std::exchange(burst_is_paid_, false)) return;
      spend(start + progress.cycles - core_.time);
      if (progress.instructions < cpu::kLongestChain || core_.time >= end) [[likely]]
        return;
    }
  }

  [[gnu::noinline]] void leased_burst(Cycle end) {
    Loan loan{.leases = &quiet_.leases,
              .stack = &core_.stack,
              .ub_cycles = chip_.scalar_timing.ub_access,
              .cache_cycles = chip_.scalar_timing.dcache_hit,
              .cache_uses = &core_.dcache.uses};
    cpu_.loan = &loan;
    paid_burst(end);
    cpu_.loan = nullptr;
    touched_shared_ = true;
    if (loan.last_load == nullptr) return;
    core_.spin.last_read = chip_.scalar_origin(turn_.id, loan.last_load->pc);
    core_.spin.last_read.stack = loan.last_load->stack;
  }

  // Within a vector function, where most NPU instructions need no step.
  [[gnu::noinline]] void free_burst() {
    cpu_.npu = &issuer_;
    for (uint64_t ran = cpu::kLongestChain; ran == cpu::kLongestChain;) {
      const uint64_t allowed = kMaxFreeInstructions - 1 - core_.free_instructions;
      ran = run_cpu({0, UINT64_MAX, allowed}).instructions;
      core_.free_instructions += ran;
    }
    cpu_.npu = nullptr;
  }

  [[gnu::always_inline]] void burst(Cycle attention, bool may_share) {
    if (core_.time >= attention) return;
    if (core_.free_of_charge) return free_burst();
    if (may_share && !quiet_.leases.empty() && core_.time < quiet_.expiry) {
      return leased_burst(std::min(attention, quiet_.expiry));
    }
    cpu_.npu = may_share ? this : nullptr;
    paid_burst(attention);
    cpu_.npu = nullptr;
  }

  // False if the core has yielded.
  bool step() {
    const Slot slot = turn_.program.slot(core_.pc);
    if (slot.kind == Slot::Kind::operand) {
      core_.pc += 4;
      return true;
    }
    if ((core_.time >= chip_.attention || core_.pc == core_.spin.pc) && !attend(slot)) return false;
    turn_.cost = turn_.program.cycles_at(core_.pc);
    turn_.must_retry = false;
    if (const std::optional<uint64_t> next_pc = execute(slot)) {
      retire();
      core_.pc = *next_pc;
      return true;
    }
    return give_way();
  }

  // After an instruction that could not run. Gives false, for the caller to pass on.
  bool give_way() {
    core_.announced = turn_.wait_after != ScalarStatus::draining;
    if (turn_.polls) retire();
    return yield(turn_.wait_after.value_or(ScalarStatus::ready));
  }

  // Gives the next instruction's address, if this one has run.
  std::optional<uint64_t> execute(Slot slot) {
    if (slot.kind == Slot::Kind::a64) return execute(turn_.program.a64(core_.pc));
    if (slot.kind == Slot::Kind::npu) {
      const NpuSite& site = turn_.program.npu(slot);
      touched_shared_ = true;
      return issuer_.issue(site) ? std::optional(core_.pc + site.bytes) : std::nullopt;
    }
    if (core_.pc != memory_map::kExit) throw no_instruction();
    if (core_.free_of_charge) {
      throw Fault(FindingKind::illegal, "the kernel returns inside a vector function",
                  "end the vector function first");
    }
    core_.spin.disarm();
    turn_.wait_after = ScalarStatus::draining;
    return std::nullopt;
  }

  bool load_or_store(const isa::a64::Instruction& instruction) {
    if (core_.free_of_charge) {
      const uint64_t address = cpu::address_of(instruction, core_.registers);
      if (memory_map::kUb.contains(address))
        return issuer_.access_in_function(instruction, address);
    }
    return port_.load_or_store(instruction);
  }

  std::optional<uint64_t> execute(const isa::a64::Instruction& instruction) {
    const uint64_t next_pc = core_.pc + 4;
    if (instruction.accesses_memory()) {
      touched_shared_ = touched_shared_ || !is_local(instruction);
      if (!load_or_store(instruction)) return std::nullopt;
      // Nothing is known of these but that they are posted.
      if (instruction.opcode == Opcode::store_structure && !is_local(instruction))
        turn_.cost = chip_.scalar_timing.instruction;
      return next_pc;
    }
    if (instruction.opcode == Opcode::fence) {
      port_.fence();
      return next_pc;
    }
    const Cpu::Progress progress =
        cpu::run_chain(cpu_, core_.registers, core_.pc, {core_.pc, next_pc, 1});
    if (progress.instructions == 0) throw bad_instruction(instruction);
    return progress.pc;
  }

  void spend(Cycle cycles) {
    core_.time += cycles;
    core_.pipe(Pipe::s).busy += cycles;
  }

  [[gnu::always_inline]] void retire() {
    core_.announced = false;
    core_.last_pc = core_.pc;
    if (!core_.free_of_charge) {
      spend(turn_.cost);
      const uint64_t line = core_.pc >> chip_.scalar_timing.code_line_shift;
      if (line != core_.icache.current) fetch(line);
    } else if (++core_.free_instructions >= kMaxFreeInstructions) {
      throw endless_function();
    }
  }

  [[gnu::noinline]] void fetch(uint64_t line) {
    const TimingProfile& timing = chip_.timing;
    const double bytes =
        kind_of(turn_.id) == CoreKind::aic ? timing.icache_bytes_aic : timing.icache_bytes_aiv;
    if (core_.icache.enter(line, cycles(bytes) >> chip_.scalar_timing.code_line_shift)) return;
    const Cycle from = std::exchange(core_.time, core_.time + cycles(timing.icache_miss));
    chip_.tell(&Observer::on_stall,
               Stall{turn_.origin(), StallReason::cache_miss, from, core_.time});
  }

  // Everything that is rare before an instruction. False if the core has yielded.
  [[gnu::noinline]] bool attend(Slot slot) {
    if (turn_.wait_after) return yield(*turn_.wait_after);
    if (core_.time > turn_end_ && !prolong_turn()) return false;
    if (chip_.pausing.load(std::memory_order_relaxed)) {
      // A core that runs on by itself keeps its turn through a pause.
      if (runs_on()) chip_.wake_scalar(turn_.id, chip_.state.now);
      return yield(ScalarStatus::ready);
    }
    const bool spins = core_.pc == core_.spin.pc && is_spinning(core_);
    if ((chip_.lockstep || spins) && !turn_.await_turn()) return yield(ScalarStatus::ready);
    if (!std::exchange(core_.announced, true) && !announce(slot, chip_.lockstep || spins)) {
      return yield(ScalarStatus::ready);
    }
    const bool every_instruction = chip_.lockstep || chip_.tracers[turn_.id] != 0 ||
                                   core_.unknown_registers != 0 || core_.spin.counters != 0;
    chip_.attention = every_instruction ? 0 : std::min(turn_end_ + 1, core_.spin.next_arming);
    return true;
  }

  // Once for each time that an instruction runs. False if the machine is to stop.
  bool announce(Slot slot, bool has_turn) {
    SpinProbe& probe = core_.spin;
    if (core_.pc == probe.pc) {
      visit_probe(core_);
      if (has_turn && probe.first_match < core_.time && probe.last_match == core_.time &&
          everything_is_stuck(chip_)) {
        abort_deadlocked(chip_);
        return false;
      }
    }
    if (core_.time >= probe.next_arming) arm_probe(core_);
    if (probe.counters != 0) follow_counters(core_, turn_.program);
    if (core_.unknown_registers != 0) follow_skipped_data(turn_, slot);
    if (chip_.tracers[turn_.id] == 0 || slot.kind == Slot::Kind::data) return true;
    chip_.tell(&Observer::on_instruction, turn_.origin(), core_.time);
    return !chip_.pausing;
  }

  [[nodiscard]] bool runs_on() const {
    return chip_.state.now >= chip_.state.last_progress + kLongSilence;
  }

  // False if the core has yielded.
  bool prolong_turn() {
    if (!runs_on()) return yield(ScalarStatus::ready);
    if (core_.time > chip_.options.max_cycles) {
      chip_.state.now = chip_.options.max_cycles;
      abort_over_budget(chip_, turn_.id);
    }
    if (core_.time > until_) return yield(ScalarStatus::ready);
    turn_end_ = std::min(until_, core_.time + kLongestTurn);
    return true;
  }

  // Gives false, for the caller to pass on.
  bool yield(ScalarStatus status) {
    core_.status = status;
    // A pipe wakes the core from these two, since what it waits for is still to come.
    if (status != ScalarStatus::ordering &&
        (status != ScalarStatus::syncing || core_.pipe(Pipe::s).idle())) {
      chip_.wake_scalar(turn_.id, core_.time);
    }
    return false;
  }

  [[nodiscard, gnu::noinline]] static Fault endless_function() {
    return {
        FindingKind::budget,
        fmt::format("a vector function has not ended after {} instructions", kMaxFreeInstructions),
        "check its loop bounds"};
  }

  [[nodiscard]] Fault no_instruction() const {
    const bool fell_through = core_.pc == core_.last_pc + 4 ||
                              turn_.program.slot(core_.pc - 4).kind == Slot::Kind::operand;
    return {FindingKind::illegal,
            fmt::format("execution reaches {:#x}, which holds no instruction", core_.pc),
            fell_through ? "end the kernel with `ret`, and keep data out of its way"
                         : "check the branch target, and that x30 is saved around calls"};
  }

  [[nodiscard]] Fault bad_instruction(const isa::a64::Instruction& instruction) const {
    if (instruction.opcode == Opcode::trap) {
      return {FindingKind::assertion, "the kernel traps", "see what leads to the trap"};
    }
    const Code& code = turn_.program.code();
    return {FindingKind::illegal,
            fmt::format("illegal instruction {:#010x}", code.words[(core_.pc - code.base) / 4]),
            "the scalar unit runs ARMv8.0-A without system instructions; check the word"};
  }

  Turn turn_;
  Chip& chip_;
  CoreState& core_;
  ScalarPort port_;
  CoreIssuer issuer_;
  Cpu cpu_;
  QuietAccesses& quiet_;
  const Cycle until_;
  Cycle turn_end_;
  bool touched_shared_ = false;
  bool is_private_ = false;
  bool burst_is_paid_ = false;  // by the NPU instruction that has ended it
};

// Ends the wait that the core is in, if it is over.
bool end_wait(Chip& chip, CoreId id) {
  CoreState& core = chip.state.cores[id];
  const Cycle now = chip.state.now;
  const auto stalled = [&](uint64_t pc, StallReason reason) {
    chip.tell(&Observer::on_stall, Stall{chip.scalar_origin(id, pc), reason, core.time, now});
  };
  if (core.status == ScalarStatus::syncing && !core.pipe(Pipe::s).idle()) return false;
  if (core.status == ScalarStatus::queue_full) {
    const size_t depth = chip.profile->queue_depth[index_of(core.full_pipe)];
    if (core.pipe(core.full_pipe).queue.size() > depth) return false;
    if (now > core.time) stalled(core.last_pc, StallReason::queue_full);
  }
  if (core.status == ScalarStatus::ordering) stalled(core.pc, StallReason::supplied_order);
  core.status = ScalarStatus::ready;
  core.time = std::max(core.time, now);
  return true;
}

void run_private_work(Chip& chip, Cycle until) {
  if (chip.executor.threads() < 2 || chip.lockstep || chip.options.timing_only) return;
  std::vector<CoreId> ready;
  for (CoreId id = 0; id < chip.core_count(); ++id) {
    const CoreState& core = chip.state.cores[id];
    if (core.status == ScalarStatus::ready && chip.tracers[id] == 0 && !core.free_of_charge)
      ready.push_back(id);
  }
  if (ready.size() < 2) return;
  // Long enough to be worth waking the workers for, and short enough for Ctrl-C.
  until = std::min(until, chip.state.now + 16 * kLongestTurn);
  std::atomic<size_t> next = 0;
  chip.executor.share([&] {
    for (size_t i = next++; i < ready.size(); i = next++)
      ScalarUnit(chip, ready[i], until).run_privately();
  });
  for (const CoreId id : ready) {
    chip.state.events.cancel(EventQueue::agent(id, EventQueue::kScalarSlot));
    chip.wake_scalar(id, chip.state.cores[id].time);
  }
}

}  // namespace

void run_scalar_unit(Chip& chip, CoreId id, Cycle until) {
  CoreState& core = chip.state.cores[id];
  if (core.status == ScalarStatus::faulted) {
    chip.abort(core.fault->kind == FindingKind::budget ? Stop::budget : Stop::fault, *core.fault);
  } else if (core.status == ScalarStatus::draining) {
    if (core.busy_pipes.empty()) end_block(chip, id);
  } else if (core.status != ScalarStatus::idle && end_wait(chip, id)) {
    const bool was_private = ScalarUnit(chip, id, until).run();
    if (was_private && chip.state.stop == Stop::finished) run_private_work(chip, until);
  }
}

}  // namespace kiln::emu
