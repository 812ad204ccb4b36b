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

// Gives a SIMD register the views that gdb has on other A64 targets, as in $v0.s.f[0].
std::string vector_type() {
  struct Lanes {
    char name;
    int bits;
    std::string_view real;
  };
  constexpr Lanes kLanes[] = {{'d', 64, "ieee_double"},
                              {'s', 32, "ieee_single"},
                              {'h', 16, "ieee_half"},
                              {'b', 8, ""},
                              {'q', 128, ""}};
  std::string types, views;
  for (const auto& [name, bits, real] : kLanes) {
    const std::pair<char, std::string> readings[] = {{'f', std::string(real)},
                                                     {'u', fmt::format("uint{}", bits)},
                                                     {'s', fmt::format("int{}", bits)}};
    std::string fields;
    for (const auto& [letter, element] : readings) {
      if (element.empty()) continue;
      types += fmt::format(R"(<vector id="v{}{}" type="{}" count="{}"/>)", name, letter, element,
                           128 / bits);
      fields += fmt::format(R"(<field name="{1}" type="v{0}{1}"/>)", name, letter);
    }
    types += fmt::format(R"(<union id="vn{}">{}</union>)", name, fields);
    views += fmt::format(R"(<field name="{0}" type="vn{0}"/>)", name);
  }
  return fmt::format(R"({}<union id="aarch64v">{}</union>)", types, views);
}

}  // namespace

std::string gdb_target_description() {
  std::string text =
      R"(<?xml version="1.0"?><target><architecture>aarch64</architecture><osabi>none</osabi>)"
      R"(<feature name="org.gnu.gdb.aarch64.core">)";
  for (int i = 0; i < 31; ++i) text += declare(fmt::format("x{}", i), 64, "int");
  text +=
      declare("sp", 64, "data_ptr") + declare("pc", 64, "code_ptr") + declare("cpsr", 32, "int");
  text += R"(</feature><feature name="org.gnu.gdb.aarch64.fpu">)" + vector_type();
  for (int i = 0; i < 32; ++i) text += declare(fmt::format("v{}", i), 128, "aarch64v");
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
