#include "tools/gdb/gdb_registers.h"

#include <fmt/core.h>

#include <cstring>

#include "isa/support/error.h"

namespace kiln::debugger {
namespace {

constexpr unsigned kFirstVector = 34, kFpsr = 66;

struct Slot {
  unsigned index;  // the machine's
  size_t bytes;
};

Slot slot_of(uint64_t wide) {
  if (wide >= kGdbRegisterCount) throw InputError("no register has this number");
  const auto number = static_cast<unsigned>(wide);
  if (number < kFirstVector) return {number, number == emu::reg::kNzcv ? 4U : 8U};
  if (number < kFpsr) return {emu::reg::kFirstVector + 2 * (number - kFirstVector), 16};
  return {number == kFpsr ? emu::reg::kFpsr : emu::reg::kFpcr, 4};
}

std::string declare(const std::string& name, int bits, std::string_view type) {
  return fmt::format(R"(<reg name="{}" bitsize="{}" type="{}"/>)", name, bits, type);
}

}  // namespace

std::string gdb_target_description() {
  std::string text =
      R"(<?xml version="1.0"?><target><architecture>aarch64</architecture><osabi>none</osabi>)"
      R"(<feature name="org.gnu.gdb.aarch64.core">)";
  for (int i = 0; i < 31; ++i) text += declare(fmt::format("x{}", i), 64, "int");
  text +=
      declare("sp", 64, "data_ptr") + declare("pc", 64, "code_ptr") + declare("cpsr", 32, "int");
  text += R"(</feature><feature name="org.gnu.gdb.aarch64.fpu">)";
  for (int i = 0; i < 32; ++i) text += declare(fmt::format("v{}", i), 128, "uint128");
  return text + declare("fpsr", 32, "int") + declare("fpcr", 32, "int") + "</feature></target>";
}

std::string read_gdb_register(Debugger& debugger, CoreId core, uint64_t number) {
  const Slot slot = slot_of(number);
  uint64_t halves[2] = {};
  for (unsigned i = 0; debugger.look().core(core).used && i * 8 < slot.bytes; ++i) {
    halves[i] = debugger.read_register(core, slot.index + i);
  }
  return {reinterpret_cast<const char*>(halves), slot.bytes};
}

void write_gdb_register(Debugger& debugger, CoreId core, uint64_t number, std::string_view& bytes) {
  const Slot slot = slot_of(number);
  if (bytes.size() < slot.bytes) throw InputError("the register's value is cut short");
  uint64_t halves[2] = {};
  std::memcpy(halves, bytes.data(), slot.bytes);
  bytes.remove_prefix(slot.bytes);
  for (unsigned i = 0; i * 8 < slot.bytes; ++i)
    debugger.write_register(core, slot.index + i, halves[i]);
}

}  // namespace kiln::debugger
