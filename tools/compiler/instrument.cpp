#include "tools/compiler/instrument.h"

#include <fmt/format.h>

#include "isa/table/encoding.h"
#include "isa/table/rows.h"
#include "linker/source_map.h"
#include "tools/compiler/narrowing.h"
#include "tools/compiler/tokens.h"

namespace kiln::compiler {
namespace {

constexpr std::string_view kAskWhoCalled = "@__kiln_called_by_user";

bool mentions(std::string_view line, std::string_view part) {
  return line.find(part) != std::string_view::npos;
}

// `k.p[i] = 0` and a store to UB are the same instruction, so the line table tells them apart.
void mark_gm_accesses(IrModule& module) {
  const std::string through_gm = fmt::format(", {} %", kGmPointer);
  for (size_t index = 0; index < module.size(); ++index) {
    const std::string_view line = module.line(index);
    if (!mentions(line, through_gm)) continue;
    const IrInstruction access(line);
    const std::string_view place = module.node(access.location);
    if ((access.opcode != "load" && access.opcode != "store") || place.empty()) continue;
    module.replace(index, fmt::format("{}!DILocation(line: {}, column: {}, scope: {}){}",
                                      std::string_view(line.begin(), access.location.begin()),
                                      ir_field(place, "line: ", ","), linker::kTypedGmColumn,
                                      ir_field(place, "scope: ", ",)"),
                                      std::string_view(access.location.end(), line.end())));
  }
}

// A function that calls __kiln_called_by_user() gets the answer as a new first parameter, which
// costs nothing once it is inlined.
void answer_who_called(IrModule& module) {
  std::set<std::string, std::less<>> askers;
  const auto add_first = [&](size_t index, std::string_view name, std::string_view parameter) {
    std::string line(module.line(index));
    const size_t list = line.find(fmt::format("{}(", name)) + name.size() + 1;
    module.replace(index, line.insert(list, fmt::format("i1 {}, ", parameter)));
  };
  for (const IrFunction& function : module.functions()) {
    for (size_t index = function.head + 1; index < function.end; ++index) {
      if (!mentions(module.line(index), kAskWhoCalled)) continue;
      module.replace(index, fmt::format("  {} = or i1 %kiln.by_user, false",
                                        IrInstruction(module.line(index)).result));
      if (askers.emplace(function.name).second)
        add_first(function.head, function.name, "%kiln.by_user");
    }
  }
  if (askers.empty()) return;
  for (const IrFunction& function : module.functions()) {
    for (size_t index = function.head + 1; index < function.end; ++index) {
      if (!mentions(module.line(index), "call ")) continue;
      const std::string callee(IrInstruction(module.line(index)).callee());
      if (askers.contains(callee)) add_first(index, callee, function.is_users ? "true" : "false");
    }
  }
}

std::string string_constant(std::string_view name, std::string_view text) {
  return fmt::format("@{} = private constant [{} x i8] c\"{}\\00\"\n", name, text.size() + 1, text);
}

// The vendor's compiler refuses it for 220x. As a finding, it spares code that never runs.
void refuse_scalar_half(IrModule& module) {
  const isa::Op& report = isa::all_ops()[index_of(isa::Row::report_finding)];
  constexpr isa::Argument kZero{isa::Source::integer, 0};
  constexpr uint64_t kUnsupported = 12;  // among the marker's kinds
  const std::vector<uint32_t> words =
      isa::encode({.op = &report,
                   .arguments = {{isa::Source::integer, kUnsupported},
                                 kZero,
                                 {isa::Source::x_register, 9},
                                 {isa::Source::x_register, 10},
                                 kZero,
                                 kZero,
                                 kZero,
                                 kZero}});
  const std::string call = fmt::format(
      R"(  call void asm sideeffect ".inst {:#x}", "{{x9}},{{x10}}"(ptr @kiln.half, ptr @kiln.half.fix))",
      fmt::join(words, ", "));
  for (const IrFunction& function : module.functions()) {
    for (size_t index = function.head + 1; function.is_users && index < function.end; ++index) {
      if (!mentions(module.line(index), " half ")) continue;
      const IrInstruction operation(module.line(index));
      if (!is_one_of(operation.opcode, {"fadd", "fsub", "fmul", "fdiv"}) ||
          operation.location.empty()) {
        continue;
      }
      module.insert_before(index, fmt::format("{}, !dbg {}", call, operation.location));
      module.define("kiln.half",
                    string_constant("kiln.half",
                                    "the scalar unit of this chip has no arithmetic on half, and "
                                    "the vendor's compiler refuses it") +
                        string_constant("kiln.half.fix",
                                        "convert the operands to float, and the result back"));
    }
  }
}

// Code is generated as if all pointers were alike, which they are.
std::string without_address_spaces(std::string_view ir) {
  constexpr std::string_view kWord = " addrspace", kCast = " addrspacecast ";
  std::string text;
  text.reserve(ir.size());
  for (size_t at = 0; (at = ir.find(kWord)) != std::string_view::npos;) {
    text += ir.substr(0, at);
    ir.remove_prefix(at);
    if (ir.starts_with(kCast)) {
      text += " bitcast ";
      ir.remove_prefix(kCast.size());
    } else if (ir.substr(kWord.size()).starts_with('(')) {
      ir.remove_prefix(ir.find(')') + 1);
    } else {
      text += kWord;
      ir.remove_prefix(kWord.size());
    }
  }
  return text += ir;
}

}  // namespace

std::string Instrumentation::key() const {
  return fmt::format("instrumented 2 {} {}", all_wraps, has_scalar_half);
}

Arguments instrumented_front_end() { return {"-Xclang", "-ffake-address-space-map"}; }

std::string instrument(std::string_view ir, std::string_view warnings, const Instrumentation& how) {
  IrModule module(ir, how.library_roots);
  watch_narrowing(module, how.all_wraps);
  watch_narrowed_constants(module, warnings);
  if (!how.has_scalar_half) refuse_scalar_half(module);
  answer_who_called(module);
  mark_gm_accesses(module);
  return without_address_spaces(module.text());
}

}  // namespace kiln::compiler
