#include "emu/units/simt/thread_operands.h"

#include <fmt/core.h>

#include "emu/model/finding.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::simt {

uint64_t checked_register(const isa::Instruction& instruction, size_t index,
                          const RegisterFile& registers) {
  const int64_t number = instruction.arguments[index].value;
  const isa::Operand& row = instruction.op->operands[index];
  const auto value = static_cast<int64_t>(number == 31 ? 0 : registers.x[number]);
  if (value < row.min || value > row.max) {
    throw Fault(FindingKind::illegal,
                fmt::format("{}: operand '{}' is {}", instruction.op->mnemonic, row.name, value),
                fmt::format("keep it within {}..{}", row.min, row.max));
  }
  return static_cast<uint64_t>(value);
}

uint64_t number_of(const isa::Instruction& instruction, isa::OperandName name,
                   const RegisterFile& registers) {
  const Type type = instruction.types[0];
  const isa::Argument& argument = instruction.argument(name);
  uint64_t bits = operand_of(instruction, name, registers);
  if (argument.source == isa::Source::s_register) {
    bits = convert_number(type, Type::f32, registers.v[argument.value][0] & low_mask(32));
  } else if (argument.source == isa::Source::real) {
    bits = convert_number(type, Type::f32, bits);
  } else if (argument.source == isa::Source::integer && is_float(type)) {
    bits = convert_number(type, Type::i64, bits);
  }
  return bits & low_mask(bits_of(type));
}

}  // namespace kiln::emu::simt
