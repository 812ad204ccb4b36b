#include "tools/compiler/narrowing.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/arithmetic.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "isa/table/encoding.h"
#include "isa/table/rows.h"
#include "tools/compiler/gm_offsets.h"

namespace kiln::compiler {
namespace {

// An operand from here up is taken for a negative number. Huge buffers need more of the range.
constexpr uint64_t kFirstNegative = 0xc0000000, kFirstNegativeIfHuge = 0xff000000;
// A call's place is where its name is, which may be some lines above an argument.
constexpr unsigned kLinesOfOneCall = 3;

// `%kept = the marker's result`, for `%wide`.
std::string marker_call(unsigned bits) {
  constexpr isa::Argument kRegister{isa::Source::x_register, 9};
  const std::vector<uint32_t> words =
      isa::encode({.op = &isa::all_ops()[index_of(isa::Row::narrowed)],
                   .arguments = {kRegister, kRegister, {isa::Source::integer, bits / 8}}});
  return fmt::format(
      R"(%kept = call i64 asm sideeffect ".inst {:#x}", "={{x9}},{{x9}}"(i64 %wide) nounwind)",
      fmt::join(words, ", "));
}

// `test` sets %wide, %plain and %lost, or goes to %fits.
std::string watcher(std::string_view name, std::string_view parameters, unsigned bits,
                    std::string_view test) {
  return fmt::format(R"(
define internal i{1} @{0}({2}) alwaysinline nounwind {{
entry:
  {3}
  br i1 %lost, label %mark, label %fits, !prof !{{!"branch_weights", i32 1, i32 2000}}
fits:
  ret i{1} %plain
mark:
  {4}
  %marked = trunc i64 %kept to i{1}
  ret i{1} %marked
}}
)",
                     name, bits, parameters, test, marker_call(bits));
}

// The IR does not say whether a result is signed. So a negative value is marked, and so is a 32-bit
// one that fits only without a sign: what the code does with them tells the checker.
std::string conversion_test(unsigned from, unsigned to) {
  return fmt::format(R"(%wide = {2} i{0} %a to i64
  %plain = trunc i{0} %a to i{1}
  %lost = icmp ugt i{0} %a, {3})",
                     from, to, from == 64 ? "bitcast" : "zext", low_mask(std::min(to, 31U)));
}

std::string arithmetic_test(std::string_view operation, uint64_t first_negative) {
  return fmt::format(R"(%x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %wide = {0} i64 %x, %y
  %plain = trunc i64 %wide to i32
  %large = icmp ugt i64 %wide, 2147483647
  br i1 %large, label %examine, label %fits, !prof !{{!"branch_weights", i32 1, i32 2000}}
examine:
  %larger = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %wraps = icmp ugt i64 %wide, 4294967295
  %limit = select i1 %wraps, i32 {1}, i32 2147483648
  %lost = icmp ult i32 %larger, %limit)",
                     operation, first_negative);
}

unsigned bits_of_type(std::string_view type) {
  return type == "i8" ? 8 : type == "i16" ? 16 : type == "i32" ? 32 : type == "i64" ? 64 : 0;
}

// What follows `call`.
std::string conversion_call(IrModule& module, unsigned from, std::string_view value, unsigned to) {
  const std::string name = fmt::format("kiln.narrow.i{}.i{}", from, to);
  if (!module.defines(name)) {
    module.define(name, watcher(name, fmt::format("i{} %a", from), to, conversion_test(from, to)));
  }
  return fmt::format("i{} @{}(i{} {})", to, name, from, value);
}

// The call that stands for an instruction; empty if that is not to be watched.
std::string watching_call(IrModule& module, const IrInstruction& instruction, bool may_wrap,
                          uint64_t first_negative) {
  const std::vector<std::string_view>& words = instruction.words;
  const std::string_view opcode = instruction.opcode;
  if (opcode == "trunc" && words.size() == 5) {
    const unsigned from = bits_of_type(words[1]), to = bits_of_type(words[4]);
    const bool watched = from != 0 && to != 0 && (to < 32 || may_wrap);
    return watched ? conversion_call(module, from, words[2], to) : "";
  }
  if (!may_wrap || words.size() != 4 || words[1] != "i32") return {};
  // A counter that goes up by one does not get that far.
  if (opcode != "mul" && opcode != "shl" && (opcode != "add" || words[3] == "1")) return {};
  const std::string name = fmt::format("kiln.wrap.{}", opcode);
  if (!module.defines(name)) {
    module.define(name,
                  watcher(name, "i32 %a, i32 %b", 32, arithmetic_test(opcode, first_negative)));
  }
  return fmt::format("i32 @{}(i32 {}, i32 {})", name, words[2], words[3]);
}

// "k.cpp:7:9: warning: implicit conversion from ... changes value from 257 to 1 [-W...]"
struct CutConstant {
  explicit CutConstant(std::string_view warning) {
    const std::vector<std::string_view> place =
        split(warning.substr(0, warning.find(": warning: ")), ':');
    if (place.size() != 3 || !warning.ends_with("[-Wconstant-conversion]")) return;
    file = std::filesystem::path(place[0]).filename();
    line = parse_whole<unsigned>(place[1]).value_or(0);
    value = parse_whole<uint64_t>(ir_field(warning, "changes value from ", " ")).value_or(0);
    kept = parse_whole<uint64_t>(ir_field(warning, " to ", " ")).value_or(value);
  }

  std::string file;
  unsigned line = 0;
  uint64_t value = 0;
  uint64_t kept = 0;
};

// Puts the conversion back, if the instruction passes or stores its result.
bool restore(IrModule& module, size_t index, const CutConstant& constant) {
  std::string line(module.line(index));
  const IrInstruction instruction(line);
  const unsigned at =
      parse_whole<unsigned>(ir_field(module.node(instruction.location), "(line: ", ","))
          .value_or(0);
  if ((instruction.opcode != "call" && instruction.opcode != "store") || at > constant.line ||
      at + kLinesOfOneCall < constant.line || instruction.callee().starts_with("@llvm.")) {
    return false;
  }
  for (const unsigned bits : {8U, 16U}) {
    if ((constant.value & low_mask(bits)) != constant.kept) continue;
    const std::string type =
        fmt::format("i{} {}", bits, instruction.opcode == "call" ? "noundef " : "");
    const std::string kept = std::to_string(sign_extend(constant.kept, bits));
    const size_t found = std::min(line.find(type + kept + ","), line.find(type + kept + ")"));
    if (found == std::string::npos) continue;
    const std::string name = fmt::format("%kiln.constant.{}.{}", index, found);
    module.insert_before(
        index, fmt::format("  {} = call {}, !dbg {}", name,
                           conversion_call(module, 64, std::to_string(constant.value), bits),
                           instruction.location));
    module.replace(index, line.replace(found + type.size(), kept.size(), name));
    return true;
  }
  return false;
}

}  // namespace

void watch_narrowing(IrModule& module, bool all_wraps) {
  const std::set<size_t> offsets = all_wraps ? std::set<size_t>{} : gm_offset_arithmetic(module);
  for (const IrFunction& function : module.functions()) {
    for (size_t index = function.head + 1; function.is_users && index < function.end; ++index) {
      const IrInstruction instruction(module.line(index));
      if (instruction.location.empty()) continue;
      const std::string call =
          watching_call(module, instruction, all_wraps || offsets.contains(index),
                        all_wraps ? kFirstNegativeIfHuge : kFirstNegative);
      if (call.empty()) continue;
      module.replace(index, fmt::format("  {} = call {}, !dbg {}", instruction.result, call,
                                        instruction.location));
    }
  }
}

void watch_narrowed_constants(IrModule& module, std::string_view warnings) {
  for (const std::string_view warning : split(warnings, '\n')) {
    const CutConstant constant(warning);
    if (constant.kept == constant.value) continue;
    for (const IrFunction& function : module.functions()) {
      if (!function.is_users || !function.file.ends_with(constant.file)) continue;
      // Backwards, as the nearest line above is the likeliest.
      for (size_t index = function.end - 1; index > function.head; --index) {
        if (restore(module, index, constant)) break;
      }
    }
  }
}

}  // namespace kiln::compiler
