#include "emu/machine/skipped_flow.h"

#include "emu/machine/skipped_data.h"
#include "isa/a64/register_flow.h"

namespace kiln::emu {
namespace {

void mark_registers(uint64_t& unknown, uint64_t registers, bool skipped) {
  unknown = skipped ? unknown | registers : unknown & ~registers;
}

void refuse_skipped_operands(const Turn& turn, const NpuSite& site) {
  for (const VariableOperand& variable : site.variable) {
    const size_t i = variable.index;
    const isa::Argument& argument = site.instruction.arguments[i];
    // An element value does not change what a command costs.
    if (site.instruction.op->operands[i].kind == isa::OperandKind::number) continue;
    if (argument.source == isa::Source::x_register &&
        (turn.core.unknown_registers & isa::x_bit(static_cast<uint64_t>(argument.value))) != 0) {
      refuse_timing_only(turn.chip, turn.origin(), "an operand of " + site.mnemonic);
    }
  }
}

}  // namespace

void follow_skipped_data(Turn& turn, Slot slot) {
  if (slot.kind == Slot::Kind::npu) refuse_skipped_operands(turn, turn.program.npu(slot));
  if (slot.kind != Slot::Kind::a64) return;
  uint64_t& unknown = turn.core.unknown_registers;
  const isa::a64::Instruction& instruction = turn.program.a64(turn.core.pc);
  const isa::Flow flow = isa::flow_of(instruction);
  if ((unknown & flow.addresses) != 0) refuse_timing_only(turn.chip, turn.origin(), "an address");
  if (instruction.accesses_memory()) return;
  const bool skipped = (unknown & flow.reads) != 0;
  if (skipped && flow.steers) refuse_timing_only(turn.chip, turn.origin(), "control flow");
  mark_registers(unknown, flow.writes, skipped);
}

void note_skipped_access(Turn& turn, const isa::a64::Instruction& access, Region region) {
  region.owner = owner_of(region.space, turn.id);
  const uint64_t begin = skipped_key(region), end = begin + region.run;
  const isa::Flow flow = isa::flow_of(access);
  uint64_t& unknown = turn.core.unknown_registers;
  RangeSet& skipped = turn.chip.state.skipped;
  if (access.stores() && (unknown & flow.reads) != 0) {
    skipped.add(begin, end);
  } else if (access.stores()) {
    skipped.remove(begin, end);
  } else if (skipped.touches(begin, end)) {
    unknown |= flow.writes;
    turn.pay_attention();
  } else if (!access.one_lane) {
    unknown &= ~flow.writes;
  }
}

void note_skipped_result(Turn& turn, unsigned x_register, const Region* loaded_from) {
  const uint64_t begin = loaded_from == nullptr ? 0 : skipped_key(*loaded_from);
  const bool skipped =
      begin != 0 && turn.chip.state.skipped.touches(begin, begin + loaded_from->run);
  mark_registers(turn.core.unknown_registers, isa::x_bit(x_register), skipped);
  if (skipped) turn.pay_attention();
}

}  // namespace kiln::emu
