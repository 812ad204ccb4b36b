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
#include "emu/machine/footprint.h"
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

void ScalarUnit::write_result(unsigned x_register, uint64_t value, const Region* loaded_from) {
  engine_->write(x_register, value);
  note_result(x_register, loaded_from);
}

void ScalarUnit::place(const Origin& origin, std::string_view mnemonic, Payload& payload) {
  place_accesses(chip_, origin, mnemonic, payload.accesses, core_->time);
  if (auto* transfer = std::get_if<TransferWork>(&payload.work)) {
    transfer->bypasses_l2 |= bypasses_l2_;
  }
}

void ScalarUnit::lock(Pipe pipe, uint8_t id) {
  Mutex& mutex = core_->mutexes[id];
  mutex.holder = pipe;
  queue(pipe, Lock{id, mutex.locks_issued++});
}

void ScalarUnit::unlock(uint8_t id) {
  Mutex& mutex = core_->mutexes[id];
  queue(mutex.holder, Unlock{id, mutex.locks_issued - 1});
  mutex.holder = Pipe::all;
}

void ScalarUnit::set_free_of_charge(bool free) {
  core_->free_of_charge = free;
  core_->free_instructions = 0;
}

std::any& ScalarUnit::state_slot(std::type_index key) {
  auto& families = core_->families;
  for (auto& [type, state] : families) {
    if (type == key) return state;
  }
  // A behaviour may hold the state of one family while it asks for another's.
  constexpr size_t kMaxFamilies = 16;
  families.reserve(kMaxFamilies);
  return families.emplace_back(key, std::any{}).second;
}

}  // namespace kiln::emu
