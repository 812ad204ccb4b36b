// The scalar registers that an instruction of either kind reads and writes, as sets of
// isa/a64/register_flow.h.
#pragma once

#include "emu/cpu/program.h"
#include "isa/a64/register_flow.h"

namespace kiln::emu {

struct RegisterUse {
  uint64_t reads = 0;
  uint64_t writes = 0;
};

inline RegisterUse register_use(const isa::a64::Instruction& instruction) {
  const isa::Flow flow = isa::flow_of(instruction);
  return {flow.reads | flow.addresses, flow.writes | flow.stepped};
}

// For a site with no fault.
inline RegisterUse register_use(const NpuSite& site) {
  RegisterUse use;
  for (size_t i = 0; i < site.instruction.arguments.size(); ++i) {
    const isa::Argument& argument = site.instruction.arguments[i];
    const auto number = static_cast<uint64_t>(argument.value);
    const bool is_result = site.instruction.op->operands[i].kind == isa::OperandKind::result;
    uint64_t& set = is_result ? use.writes : use.reads;
    if (argument.source == isa::Source::x_register) set |= isa::x_bit(number);
    if (argument.source == isa::Source::s_register) set |= isa::v_bit(number);
  }
  return use;
}

}  // namespace kiln::emu
