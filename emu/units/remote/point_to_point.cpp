// Remote tiles and signals. The timing model charges a link for any access to another device.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/chip/timing_profile.h"
#include "emu/compute/arithmetic.h"
#include "emu/issue/issue.h"
#include "emu/issue/scalar_memory.h"
#include "emu/memory/gm_address.h"
#include "emu/units/remote/remote.h"
#include "isa/table/encoding.h"
#include "isa/table/remote.names.h"

namespace kiln::emu {

unsigned checked_rank(const Issue& issue, uint64_t device) {
  const unsigned devices = issue.devices();
  if (device < devices) return static_cast<unsigned>(device);
  throw Fault(FindingKind::illegal,
              fmt::format("{} names device {}, but the ranks are 0..{}", issue.mnemonic(),
                          static_cast<int64_t>(device), devices - 1),
              "take ranks modulo `core_info devices`, or raise --devices");
}

namespace behaviour {

void tload(Issue& issue);
void tstore(Issue& issue);

namespace {

// An address outside GM stays as it is, and faults where it is used.
uint64_t twin_on(const Issue& issue, uint64_t device, uint64_t address) {
  const unsigned rank = checked_rank(issue, device);
  if (!memory_map::kGm.contains(address)) return address;
  return address + (uint64_t{rank} - device_at(address)) * memory_map::kDeviceGmBytes;
}

// Runs the local instruction, with the operands of the same names and the remote address.
void run_as(Issue& issue, std::string_view mnemonic, void (*local)(Issue&)) {
  const isa::Instruction& remote = issue.instruction();
  isa::Instruction instruction{isa::find_op(mnemonic)};
  std::array<uint64_t, isa::kMaxOperands> values{};
  for (const isa::Operand& operand : instruction.op->operands) {
    const auto same = std::ranges::find(remote.op->operands, operand.name, &isa::Operand::name);
    const auto index = static_cast<size_t>(same - remote.op->operands.begin());
    const bool shared = same != remote.op->operands.end();
    values[instruction.arguments.size()] =
        operand.name == "address" ? twin_on(issue, issue.operand(arg::device), issue.operand(index))
        : shared                  ? issue.operand(index)
                                  : static_cast<uint64_t>(operand.fallback);
    instruction.arguments.push_back(shared ? remote.arguments[index] : isa::Argument{});
  }
  Issue lowered = issue.as(instruction, values.data());
  local(lowered);
}

}  // namespace

void tget(Issue& issue) { run_as(issue, "tload", tload); }
void tput(Issue& issue) { run_as(issue, "tstore", tstore); }

void remote_address(Issue& issue) {
  issue.set_result(arg::remote,
                   twin_on(issue, issue.operand(arg::device), issue.operand(arg::address)));
}

void tnotify(Issue& issue) {
  const auto [device, address, value, sets] =
      issue.operands(arg::device, arg::signal, arg::value, arg::operation);
  ScalarMemory& memory = issue.memory();
  Access access{{Space::gm, twin_on(issue, device, address), 4}, Access::Mode::atomic};
  if (!memory.prepare(access)) return;
  uint32_t signal = 0;
  const auto bytes = std::as_writable_bytes(std::span(&signal, 1));
  if (sets == 0) memory.read_for_update(access, bytes);
  signal += static_cast<uint32_t>(value);
  memory.transfer(access, bytes, ScalarAccess::Route::bypass);
  if (device != issue.device()) issue.spend(cycles(issue.chip().timing->link_latency));
}

void twait(Issue& issue) {
  const auto [address, value, comparison] =
      issue.operands(arg::signal, arg::value, arg::comparison);
  ScalarMemory& memory = issue.memory();
  Access access{{Space::gm, address, 4}};
  if (!memory.prepare(access)) return;
  std::array<std::byte, 4> signal{};
  memory.transfer(access, signal, ScalarAccess::Route::bypass);
  std::byte holds{};
  vector::compare(static_cast<vector::Comparison>(comparison), Type::i32, &holds, signal.data(),
                  vector::Input::scalar(static_cast<uint32_t>(value)), 1);
  if (holds == std::byte{}) issue.poll_again();
}

}  // namespace behaviour
}  // namespace kiln::emu
