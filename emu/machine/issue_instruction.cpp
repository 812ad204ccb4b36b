// Reads and checks the operands of an NPU instruction, and calls its behaviour.
#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/machine/scalar_unit.h"

namespace kiln::emu {

namespace behaviour {
#define KILN_OP(opcode, level, identifier, ...) void identifier(Issue&);
#include "isa/table/ops.def"
#undef KILN_OP
}  // namespace behaviour

namespace {

constexpr void (*kBehaviours[])(Issue&) = {
#define KILN_OP(opcode, level, identifier, ...) behaviour::identifier,
#include "isa/table/ops.def"
#undef KILN_OP
};

}  // namespace

inline uint64_t ScalarUnit::operand_value(const NpuSite& site, size_t index) {
  const isa::Operand& operand = site.instruction.op->operands[index];
  const isa::Argument& argument = site.instruction.arguments[index];
  if (operand.kind == isa::OperandKind::result) return 0;
  auto value = static_cast<uint64_t>(argument.value);
  if (argument.source == isa::Source::absent) {
    return argument.tile ? 0 : static_cast<uint64_t>(operand.fallback);
  }
  if (argument.source == isa::Source::s_register) {
    return static_cast<uint32_t>(engine_->read_vector(static_cast<unsigned>(value))[0]);
  }
  if (argument.source == isa::Source::x_register) {
    value = read_x(static_cast<unsigned>(value));
    const auto number = static_cast<int64_t>(value);
    if (number < operand.min || number > operand.max) {
      throw Fault(FindingKind::illegal,
                  fmt::format("{}: operand '{}' is {}, outside the range {}..{}", site.mnemonic,
                              operand.name, number, operand.min, operand.max),
                  "check how the value is computed, or split the work into several instructions");
    }
  }
  if (operand.kind != isa::OperandKind::address) return value;
  if (operand.space == Space::gm) {
    if (value >> 62 == 1) {
      bypasses_l2_ = true;
      value &= ~memory_map::kBypassL2;
    }
    value = program_->gm_address(value, task().launch.device);
  }
  if (value % operand.alignment != 0) {
    throw Fault(
        FindingKind::align,
        fmt::format("{}: operand '{}' is {} address {:#x}, not a multiple of {}", site.mnemonic,
                    operand.name, name_of(operand.space), value, operand.alignment),
        fmt::format("align it to {} bytes, padding the buffer's rows if need be",
                    operand.alignment));
  }
  return value;
}

bool ScalarUnit::issue(const NpuSite& site) {
  if (site.fault) throw Fault(*site.fault);
  const isa::Op& op = *site.instruction.op;
  mnemonic_ = site.mnemonic;
  bypasses_l2_ = false;
  if (op.level == isa::Level::marker) cost_ = 0;
  std::array<uint64_t, isa::kMaxOperands> values;
  for (size_t i = 0; i < op.operands.size(); ++i) values[i] = operand_value(site, i);
  Issue issue(*this, site.instruction, values.data());
  kBehaviours[op.row](issue);
  if (chip_.pausing.load(std::memory_order_relaxed)) pay_attention();
  return !must_retry_;
}

}  // namespace kiln::emu
