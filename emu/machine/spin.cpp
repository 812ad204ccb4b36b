#include "emu/machine/spin.h"

#include "emu/cpu/fingerprint.h"
#include "emu/cpu/program.h"
#include "emu/machine/chip.h"
#include "isa/a64/register_flow.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr Cycle kFirstInterval = 4000;
constexpr Cycle kLongestInterval = 1'000'000;
// The probe may sit in an inner loop of the one that spins, such as over a flag for each core.
constexpr unsigned kMaxMisses = 130;
constexpr Cycle kQuietCycles = 20'000;

// The X registers and flags that differ.
uint64_t changed_since(const SpinSample& sample, const RegisterFile& registers) {
  uint64_t changed = registers.nzcv != sample.registers.nzcv ? isa::kFlags : 0;
  for (unsigned number = 0; number < reg::kSp; ++number) {
    changed |= uint64_t{registers.x[number] != sample.registers.x[number]} << number;
  }
  return changed;
}

bool same_stack_and_memory(const SpinSample& sample, const CoreState& core) {
  return sample.memory == core.memory_fingerprint &&
         sample.registers.x[reg::kSp] == core.registers.x[reg::kSp];
}

// Whether the pass that ends here changed nothing but counters that it never looked at.
bool only_counted(CoreState& core) {
  constexpr unsigned kPassesTried = 3;
  SpinProbe& probe = core.spin;
  const uint64_t changed = changed_since(core.at_last_pass, core.registers);
  const bool rest_is_same = same_stack_and_memory(core.at_last_pass, core);
  core.at_last_pass = {core.registers, core.memory_fingerprint};
  const bool counted =
      probe.counters != 0 && rest_is_same && ((changed | probe.counted) & ~probe.counters) == 0;
  if (!counted) probe.counters = probe.misses < kPassesTried ? changed : 0;
  probe.counted = probe.counters;
  return counted;
}

// All that a load, a store or an NPU instruction reads matters, as a branch's condition does.
isa::Flow flow_at(const Program& program, uint64_t pc) {
  const Slot slot = program.slot(pc);
  if (slot.kind == Slot::Kind::a64) {
    const isa::Flow flow = isa::flow_of(program.a64(pc));
    if (!program.a64(pc).accesses_memory()) return flow;
    return {.reads = flow.reads | flow.addresses, .steers = true};
  }
  isa::Flow flow{.steers = true};
  if (slot.kind != Slot::Kind::npu) return flow;
  for (const isa::Argument& argument : program.npu(slot).instruction.arguments) {
    const auto number = static_cast<uint64_t>(argument.value);
    if (argument.source == isa::Source::x_register) flow.reads |= isa::x_bit(number);
    if (argument.source == isa::Source::s_register) flow.reads |= isa::v_bit(number);
  }
  return flow;
}

}  // namespace

bool is_part_of_polling(const CoreState& core, const Command& command) {
  const auto* transfer = std::get_if<TransferWork>(&command.payload()->work);
  return command.issued > core.spin.first_match && transfer != nullptr && transfer->to != Space::gm;
}

void store_fingerprinted(CoreState& core, uint64_t address, std::byte* memory,
                         std::span<const std::byte> bytes) {
  cpu::store_fingerprinted(core.memory_fingerprint, address, memory, bytes);
}

void arm_probe(CoreState& core) {
  SpinProbe& probe = core.spin;
  const Cycle interval = std::clamp(2 * probe.interval, kFirstInterval, kLongestInterval);
  if (is_spinning(core) && probe.last_match + interval > core.time) {
    probe.next_arming = core.time + interval;
    return;
  }
  probe = {.pc = core.pc, .next_arming = core.time + interval, .interval = interval};
  core.at_arming = {core.registers, core.memory_fingerprint};
  core.at_last_pass = {};
}

void visit_probe(CoreState& core) {
  SpinProbe& probe = core.spin;
  const SpinSample& armed = core.at_arming;
  const bool counted = probe.last_read.pc != 0 && only_counted(core);
  if (same_stack_and_memory(armed, core) &&
      (counted || changed_since(armed, core.registers) == 0) &&
      armed.registers.v == core.registers.v) {
    probe.misses = 0;
    probe.first_match = std::min(probe.first_match, core.time);
    probe.last_match = core.time;
  } else if (++probe.misses > kMaxMisses) {
    probe.pc = 0;
    probe.first_match = kNever;
  }
}

void follow_counters(CoreState& core, const Program& program) {
  SpinProbe& probe = core.spin;
  const isa::Flow flow = flow_at(program, core.pc);
  const bool from_counters = (flow.reads & probe.counted) != 0;
  probe.counted = from_counters ? probe.counted | flow.writes : probe.counted & ~flow.writes;
  if (from_counters && flow.steers) probe.counters = 0;
}

bool everything_is_stuck(const Chip& chip) {
  const MachineState& state = chip.state;
  const Cycle quiet_from = state.last_progress + kQuietCycles;
  if (state.now < std::max(quiet_from, state.furthest) ||
      state.events.wake_up_of(state.events.dispatcher()) != kNever) {
    return false;
  }
  return std::ranges::all_of(state.cores, [&](const CoreState& core) {
    if (core.status == ScalarStatus::idle) return true;
    const auto id = static_cast<size_t>(&core - state.cores.data());
    // A dirty line may yet be evicted, and free another core.
    if (state.events.wake_up_of(EventQueue::agent(id, EventQueue::kCacheSlot)) != kNever &&
        std::ranges::any_of(core.dcache.lines, &CacheLine::dirty)) {
      return false;
    }
    for (const PipeState& pipe : core.pipes) {
      for (const Running& running : pipe.running) {
        if (running.command->issued <= core.spin.first_match) return false;
      }
    }
    if (is_spinning(core) && core.spin.last_match >= quiet_from &&
        core.spin.last_match >= core.spin.first_match + kQuietCycles) {
      return true;
    }
    for (unsigned slot = 0; slot <= EventQueue::kScalarSlot; ++slot) {
      if (state.events.wake_up_of(EventQueue::agent(id, slot)) != kNever) return false;
    }
    return core.status != ScalarStatus::ready;
  });
}

}  // namespace kiln::emu
