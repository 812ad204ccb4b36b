#include "emu/machine/core_issuer.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "emu/cpu/transfer.h"
#include "emu/issue/issue.h"
#include "emu/machine/footprint.h"
#include "emu/machine/skipped_flow.h"
#include "emu/units/registers/scalar_accesses.h"
#include "isa/table/special_registers.h"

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

// Out of line, so that reading an operand stays small enough to inline.
[[noreturn, gnu::noinline]] void throw_out_of_range(const NpuSite& site, size_t index,
                                                    int64_t number) {
  const isa::Operand& operand = site.instruction.op->operands[index];
  throw Fault(FindingKind::illegal,
              fmt::format("{}: operand '{}' is {}, outside the range {}..{}", site.mnemonic,
                          operand.name, number, operand.min, operand.max),
              "check how the value is computed, or split the work into several instructions");
}

[[noreturn, gnu::noinline]] void throw_misaligned(const NpuSite& site, size_t index,
                                                  uint64_t address) {
  const isa::Operand& operand = site.instruction.op->operands[index];
  throw Fault(
      FindingKind::align,
      fmt::format("{}: operand '{}' is {} address {:#x}, not a multiple of {}", site.mnemonic,
                  operand.name, name_of(operand.space), address, operand.alignment),
      fmt::format("align it to {} bytes, padding the buffer's rows if need be", operand.alignment));
}

}  // namespace

CoreIssuer::CoreIssuer(Turn& turn, ScalarPort& port) : turn_(turn), port_(port) {
  context_ = {turn.chip.profile.get(),  &turn.task, &turn.program, turn.id, turn.core.block.index,
              turn.chip.options.devices};
}

[[gnu::always_inline]] inline uint64_t CoreIssuer::operand_value(const NpuSite& site,
                                                                 const VariableOperand& operand) {
  const RegisterFile& registers = turn_.core.registers;
  if (operand.source == isa::Source::s_register) {
    return static_cast<uint32_t>(registers.v[operand.number][0]);
  }
  uint64_t value = site.constants[operand.index];
  if (operand.source == isa::Source::x_register) {
    value = registers.x[operand.number];
    const auto number = static_cast<int64_t>(value);
    if (number < operand.min || number > operand.max)
      throw_out_of_range(site, operand.index, number);
  }
  if (operand.in_gm) {
    if (value >> 62 == 1) {
      bypasses_l2_ = true;
      value &= ~memory_map::kBypassL2;
    }
    value = turn_.program.gm_address(value, turn_.task.launch.device);
  }
  if ((value & operand.misalignment) != 0) throw_misaligned(site, operand.index, value);
  return value;
}

// `values` has room for any instruction's. Copies of a fixed length take no call.
[[gnu::always_inline]] inline void CoreIssuer::read_operands(const NpuSite& site,
                                                             uint64_t* values) {
  constexpr size_t kUsualOperands = 8;
  if (site.instruction.op->operands.size() <= kUsualOperands) {
    std::memcpy(values, site.constants.data(), kUsualOperands * sizeof(uint64_t));
  } else {
    std::memcpy(values, site.constants.data(), sizeof site.constants);
  }
  for (const VariableOperand& operand : site.variable) {
    values[operand.index] = operand_value(site, operand);
  }
}

inline registers::Recording& CoreIssuer::recording() {
  if (recording_ == nullptr) {
    recording_ = std::any_cast<registers::Recording>(&state_slot(typeid(registers::Recording)));
  }
  return *recording_;
}

// Vector functions run so many instructions that the way through a behaviour would dominate.
NpuPort::Ran CoreIssuer::run_npu(uint64_t pc, Cycle) {
  const Slot slot = turn_.program.slot(pc);
  if (slot.kind != Slot::Kind::npu) return {};
  const NpuSite& site = turn_.program.npu(slot);
  if (site.fault || !registers::is_only_logged(*site.instruction.op)) return {};
  registers::Log& log = recording().log;
  if (!log.has_room()) return {};
  turn_.core.pc = pc;  // for the origin, and for a fault
  const uint64_t ctrl = special(index_of(isa::SpecialRegister::ctrl));
  read_operands(site, log.open(site.instruction, turn_.origin(), ctrl));
  log.close(site.instruction.op->operands.size());
  return {static_cast<uint32_t>(site.bytes)};
}

bool CoreIssuer::issue(const NpuSite& site) {
  if (site.fault) throw Fault(*site.fault);
  const isa::Op& op = *site.instruction.op;
  mnemonic_ = site.mnemonic;
  bypasses_l2_ = false;
  if (op.level == isa::Level::marker) turn_.cost = 0;
  std::array<uint64_t, isa::kMaxOperands> values;
  read_operands(site, values.data());
  Issue issue(*this, site.instruction, values.data());
  kBehaviours[op.row](issue);
  turn_.look_for_pause();
  return !turn_.must_retry;
}

void CoreIssuer::write_result(unsigned x_register, uint64_t value, const Region* loaded_from) {
  turn_.core.registers.x[x_register] = value;
  if (turn_.chip.options.timing_only) note_skipped_result(turn_, x_register, loaded_from);
}

void CoreIssuer::place(const Origin& origin, std::string_view mnemonic, Payload& payload) {
  place_accesses(turn_.chip, origin, mnemonic, payload.accesses, turn_.core.time);
  if (auto* transfer = std::get_if<TransferWork>(&payload.work)) {
    transfer->bypasses_l2 |= bypasses_l2_;
  }
}

bool CoreIssuer::is_private(const Command::Body& body) const {
  const auto* payload = std::get_if<Payload>(&body);
  if (payload == nullptr) {
    return !std::holds_alternative<CrossSet>(body) && !std::holds_alternative<CrossWait>(body);
  }
  const auto is_own = [&](const Access& access) { return access.region.owner == turn_.id; };
  return !payload->resolver && !turn_.shares_buffers() &&
         std::ranges::all_of(payload->accesses, is_own);
}

void CoreIssuer::queue(Pipe pipe, Command::Body&& body) {
  Chip& chip = turn_.chip;
  CoreState& core = turn_.core;
  chip.tell_quiet_accesses(turn_.id);
  Origin from = origin();
  from.pipe = pipe;
  PipeState& target = core.pipe(pipe);
  if (target.queue.empty()) chip.wake_pipe(turn_.id, pipe, std::max(core.time + 1, target.free_at));
  const bool unseen = is_private(body);
  const CommandPtr& command = target.queue.push(make_pooled<Command>(
      from, mnemonic_, ++core.commands_issued, core.time, std::move(body), unseen));
  core.busy_pipes.add(pipe);
  if (pipe == Pipe::s) {
    turn_.wait_after = ScalarStatus::syncing;
  } else if (!turn_.wait_after && target.queue.size() > chip.profile->queue_depth[index_of(pipe)]) {
    turn_.wait_after = ScalarStatus::queue_full;
    core.full_pipe = pipe;
  }
  if (turn_.wait_after) turn_.pay_attention();
  chip.tell(&Observer::on_issue, command);
}

bool CoreIssuer::access_in_function(const isa::a64::Instruction& instruction, uint64_t address) {
  std::array<std::byte, cpu::kMaxTransferBytes> bytes;
  if (registers::forward_store(recording(), address, std::span(bytes).first(instruction.bytes),
                               instruction.stores())) {
    cpu::finish_load(instruction, turn_.core.registers, address, bytes.data());
    return true;
  }
  if (std::exchange(recording().scalar_follows_v, true)) return port_.load_or_store(instruction);
  // The access belongs to pipe V, so it waits for that pipe, by the flag kept for automatic sync.
  const EventFlag flag{Pipe::v, Pipe::s, kEventIds - 1};
  mnemonic_ = {};
  queue(Pipe::v, SetFlag{flag});
  queue(Pipe::s, WaitFlag{flag});
  retry();
  return false;
}

void CoreIssuer::mark(const Marker& marker) {
  turn_.chip.tell_quiet_accesses(turn_.id);
  turn_.chip.tell(&Observer::on_marker, marker, turn_.core.time);
}

void CoreIssuer::lock(Pipe pipe, uint8_t id) {
  Mutex& mutex = turn_.core.mutexes[id];
  mutex.holder = pipe;
  queue(pipe, Lock{id, mutex.locks_issued++});
}

void CoreIssuer::unlock(uint8_t id) {
  Mutex& mutex = turn_.core.mutexes[id];
  queue(mutex.holder, Unlock{id, mutex.locks_issued - 1});
  mutex.holder = Pipe::all;
}

void CoreIssuer::set_free_of_charge(bool free) {
  turn_.chip.tell_quiet_accesses(turn_.id);
  turn_.core.free_of_charge = free;
  turn_.core.free_instructions = 0;
}

std::any& CoreIssuer::state_slot(std::type_index key) {
  auto& families = turn_.core.families;
  for (auto& [type, state] : families) {
    if (type == key) return state;
  }
  // A behaviour may hold the state of one family while it asks for another's.
  constexpr size_t kMaxFamilies = 16;
  families.reserve(kMaxFamilies);
  return families.emplace_back(key, std::any{}).second;
}

}  // namespace kiln::emu
