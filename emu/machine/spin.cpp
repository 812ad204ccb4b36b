#include "emu/machine/spin.h"

#include <cstring>
#include <utility>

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

uint64_t fingerprint(const CoreState& core, const Engine& engine, unsigned from, unsigned to) {
  uint64_t sum = core.memory_fingerprint;
  for (unsigned index = from; index < to; ++index) {
    if (index != reg::kPc) sum = scramble(sum ^ engine.read(index));
  }
  return sum;
}

uint64_t of_integers(const CoreState& core, const Engine& engine) {
  return fingerprint(core, engine, 0, reg::kFpsr);
}
uint64_t of_vectors(const CoreState& core, const Engine& engine) {
  return fingerprint(core, engine, reg::kFirstVector, reg::kCount);
}

// Whether the pass that ends here changed nothing but counters that it never looked at.
bool only_counted(CoreState& core, const Engine& engine) {
  constexpr unsigned kPassesTried = 3;
  SpinProbe& probe = core.spin;
  uint64_t changed = 0;
  bool rest_is_same =
      std::exchange(probe.last_memory, core.memory_fingerprint) == core.memory_fingerprint;
  for (unsigned index = 0; index < probe.last_registers.size(); ++index) {
    const uint64_t value = index == reg::kPc ? 0 : engine.read(index);
    if (std::exchange(probe.last_registers[index], value) == value) continue;
    changed |= index == reg::kNzcv ? isa::kFlags : isa::x_bit(index);
    rest_is_same = rest_is_same && index != reg::kSp;
  }
  const bool counted =
      probe.counters != 0 && rest_is_same && ((changed | probe.counted) & ~probe.counters) == 0;
  if (!counted) probe.counters = probe.misses < kPassesTried ? changed : 0;
  probe.counted = probe.counters;
  return counted;
}

// All that a load, a store or an NPU instruction reads matters, as a branch's condition does.
isa::Flow flow_at(const Program& program, uint64_t pc) {
  const Slot slot = program.slot(pc);
  isa::Flow flow{.steers = true};
  if (slot.kind == Slot::Kind::load_store) {
    const LoadStore& access = program.load_store(slot);
    const auto bit = access.simd ? isa::v_bit : isa::x_bit;
    flow.reads = isa::x_bit(access.base);
    if (access.indexing == LoadStore::Indexing::by_register) flow.reads |= isa::x_bit(access.index);
    if (access.stores) flow.reads |= bit(access.first) | bit(access.second);
    if (access.structure) flow.reads = ~uint64_t{0};
  } else if (slot.kind == Slot::Kind::npu) {
    for (const isa::Argument& argument : program.npu(slot).instruction.arguments) {
      const auto number = static_cast<uint64_t>(argument.value);
      if (argument.source == isa::Source::x_register) flow.reads |= isa::x_bit(number);
      if (argument.source == isa::Source::s_register) flow.reads |= isa::v_bit(number);
    }
  } else if (const std::byte* code = program.constants(pc, 4)) {
    uint32_t word = 0;
    std::memcpy(&word, code, sizeof word);
    return isa::flow_of(word);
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
  // Linear in the bytes, so that the sum comes back when they do, whatever the stores' sizes.
  for (size_t done = 0; done < bytes.size();) {
    const size_t offset = (address + done) % 8;
    const size_t count = std::min(bytes.size() - done, 8 - offset);
    uint64_t before = 0, after = 0;
    if (count == 8) {
      std::memcpy(&before, memory + done, 8);
      std::memcpy(&after, &bytes[done], 8);
      std::memcpy(memory + done, &after, 8);
    } else {
      for (size_t i = 0; i < count; ++i) {
        before |= std::to_integer<uint64_t>(memory[done + i]) << 8 * (offset + i);
        after |= std::to_integer<uint64_t>(memory[done + i] = bytes[done + i]) << 8 * (offset + i);
      }
    }
    const uint64_t weight = scramble((address + done) / 8) | 1;
    core.memory_fingerprint +=
        ((after >> 32) - (before >> 32)) * (weight >> 7 | 1) + (after - before) * weight;
    done += count;
  }
}

void arm_probe(CoreState& core, const Engine& engine) {
  SpinProbe& probe = core.spin;
  const Cycle interval = std::clamp(2 * probe.interval, kFirstInterval, kLongestInterval);
  if (is_spinning(core) && probe.last_match + interval > core.time) {
    probe.next_arming = core.time + interval;
    return;
  }
  probe = {.pc = core.pc,
           .next_arming = core.time + interval,
           .interval = interval,
           .fingerprint = {of_integers(core, engine), of_vectors(core, engine)}};
}

void visit_probe(CoreState& core, const Engine& engine) {
  SpinProbe& probe = core.spin;
  const bool counted = probe.last_read.pc != 0 && only_counted(core, engine);
  if ((counted || probe.fingerprint[0] == of_integers(core, engine)) &&
      probe.fingerprint[1] == of_vectors(core, engine)) {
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
  if (state.now < quiet_from || state.events.wake_up_of(state.events.dispatcher()) != kNever) {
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
