#include "emu/units/simt/code_costs.h"

#include "emu/cpu/checking_code.h"
#include "emu/cpu/register_use.h"
#include "emu/units/registers/schedule.h"
#include "emu/units/simt/math.h"
#include "isa/table/rows.h"
#include "isa/table/simt.names.h"

namespace kiln::emu::simt {
namespace {

using isa::a64::Opcode;

// How far to look for the use of a result.
constexpr unsigned kLookAhead = 48;

// The profile's key for an instruction that takes more than one slot, or null.
const char* key_of(const isa::a64::Instruction& instruction) {
  const bool wide = instruction.bits == 64;
  switch (instruction.opcode) {
    case Opcode::udiv:
    case Opcode::sdiv:
      return wide ? "divide_64_instructions" : "divide_instructions";
    case Opcode::umulh:
    case Opcode::smulh:
      return "software_mode_instructions";
    case Opcode::fdiv:
    case Opcode::fsqrt:
      return "simt_slow_instruction";
    default:
      return nullptr;
  }
}

const char* key_of(const NpuSite& site) {
  if (site.fault || static_cast<isa::Row>(site.instruction.op->row) != isa::Row::simt_math) {
    return nullptr;
  }
  const auto operation = static_cast<Math>(site.instruction.constant(arg::operation).value_or(0));
  return operation < Math::multiply_add ? "simt_slow_instruction" : nullptr;
}

RegisterUse use_at(const Program& program, uint64_t pc) {
  const Slot slot = program.slot(pc);
  if (slot.kind == Slot::Kind::a64) return register_use(program.a64(pc));
  const bool is_npu = slot.kind == Slot::Kind::npu && !program.npu(slot).fault;
  return is_npu ? register_use(program.npu(slot)) : RegisterUse{};
}

enum class Fate : uint8_t { used, used_after_a_load, dropped };

// Follows the code on from `pc`, with no conditional branch taken.
Fate fate_of_result(const Program& program, uint64_t pc) {
  uint64_t result = use_at(program, pc).writes;
  if (program.slot(pc).kind == Slot::Kind::a64) result &= ~isa::flow_of(program.a64(pc)).stepped;
  bool passed_a_load = false;
  for (unsigned seen = 0; seen < kLookAhead && result != 0; ++seen) {
    pc += 4;
    const RegisterUse use = use_at(program, pc);
    if ((use.reads & result) != 0) break;
    result &= ~use.writes;
    if (program.slot(pc).kind != Slot::Kind::a64) continue;
    const isa::a64::Instruction& next = program.a64(pc);
    if (next.opcode == Opcode::ret) result &= isa::x_bit(0) | isa::v_bit(0);
    if (next.opcode == Opcode::ret || next.is_call()) break;
    if (next.opcode == Opcode::b) pc = next.target(pc) - 4;
    passed_a_load |= next.accesses_memory() && !next.stores() && next.n != isa::a64::kSp;
  }
  return result == 0 ? Fate::dropped : passed_a_load ? Fate::used_after_a_load : Fate::used;
}

}  // namespace

void CodeCosts::find_slots(size_t word, const Program& program, const Profile& chip) {
  slots_.resize(program.code().instructions.size(), kUnknown);
  const uint64_t pc = memory_map::kCode.base + 4 * word;
  const Slot slot = program.slot(pc);
  const char* key =
      slot.kind == Slot::Kind::npu ? key_of(program.npu(slot)) : key_of(program.a64(pc));
  const Cycle slots = key == nullptr ? 1 : registers::timing_figure(chip, key);
  if (checking_.empty()) checking_ = find_checking_code(program);
  slots_[word] = checking_[word] ? 0 : static_cast<uint32_t>(slots);
}

void CodeCosts::add_site(size_t word, const Program& program) {
  numbers_.resize(program.code().instructions.size(), kUnknown);
  numbers_[word] = static_cast<uint32_t>(sites_.size());
  const uint64_t pc = memory_map::kCode.base + 4 * word;
  const Slot slot = program.slot(pc);
  if (slot.kind == Slot::Kind::a64 && program.a64(pc).stores()) {
    sites_.push_back({AccessKind::store});
    return;
  }
  const Fate fate = fate_of_result(program, pc);
  AccessKind kind = AccessKind::load;
  if (slot.kind == Slot::Kind::npu) {
    const bool narrow = bits_of(program.npu(slot).instruction.types[0]) <= 32;
    kind = narrow && fate == Fate::dropped ? AccessKind::posted_atomic : AccessKind::atomic;
  }
  sites_.push_back({kind, fate == Fate::used});
}

}  // namespace kiln::emu::simt
