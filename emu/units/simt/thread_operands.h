// The operands of an NPU instruction that a thread runs.
#pragma once

#include "emu/cpu/register_file.h"
#include "isa/table/encoding.h"

namespace kiln::emu::simt {

// Throws Fault if it is outside the operand's range.
uint64_t checked_register(const isa::Instruction& instruction, size_t index,
                          const RegisterFile& registers);

inline uint64_t operand_of(const isa::Instruction& instruction, isa::OperandName name,
                           const RegisterFile& registers) {
  const size_t index = instruction.op->position(name);
  const isa::Argument& argument = instruction.arguments[index];
  if (argument.source == isa::Source::x_register)
    return checked_register(instruction, index, registers);
  const bool absent = argument.source == isa::Source::absent;
  return static_cast<uint64_t>(absent ? instruction.op->operands[index].fallback : argument.value);
}

// As the bits of the instruction's first type.
uint64_t number_of(const isa::Instruction& instruction, isa::OperandName name,
                   const RegisterFile& registers);

}  // namespace kiln::emu::simt
