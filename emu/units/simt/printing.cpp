#include "emu/units/simt/printing.h"

#include <fmt/core.h>

#include <cstring>

#include "emu/units/system/format.h"
#include "isa/numbers/numbers.h"
#include "isa/table/rows.h"
#include "isa/table/system.names.h"

namespace kiln::emu::simt {
namespace {

constexpr size_t kLongestString = 4096;
constexpr uint64_t kMostListedValues = 64;

PrintedValue value_of(const isa::Argument& argument, const RegisterFile& registers) {
  auto bits = static_cast<uint64_t>(argument.value);
  if (argument.source == isa::Source::x_register) {
    return printed_word(bits == 31 ? 0 : registers.x[bits]);
  }
  if (argument.source == isa::Source::s_register)
    bits = static_cast<uint32_t>(registers.v[bits][0]);
  return {bits,
          decode_number(argument.source == isa::Source::integer ? Type::i64 : Type::f32, bits)};
}

std::string string_at(const ThreadCpu& cpu, uint64_t address) {
  std::string text;
  while (text.size() < kLongestString) {
    const auto next = static_cast<char>(*cpu.private_bytes(address + text.size(), 1));
    if (next == '\0') break;
    text += next;
  }
  return text;
}

}  // namespace

std::string printed_text(const isa::Instruction& instruction, const ThreadCpu& cpu) {
  const auto operand = [&](isa::OperandName name) {
    return value_of(instruction.argument(name), cpu.registers()).bits;
  };
  std::vector<PrintedValue> values;
  if (instruction.op->is(isa::Row::print_list)) {
    for (uint64_t i = 0; i < std::min(operand(arg::count), kMostListedValues); ++i) {
      uint64_t word = 0;
      std::memcpy(&word, cpu.private_bytes(operand(arg::arguments) + 8 * i, 8), sizeof word);
      values.push_back(printed_word(word));
    }
  } else {
    for (size_t i = instruction.op->position(arg::a); i < instruction.op->operands.size(); ++i) {
      if (instruction.arguments[i].source == isa::Source::absent) break;
      values.push_back(value_of(instruction.arguments[i], cpu.registers()));
    }
  }
  const uint64_t pattern =
      operand(instruction.op->is(isa::Row::assert_true) ? arg::message : arg::format);
  if (pattern == 0) return "";
  return format_values([&](uint64_t address) { return string_at(cpu, address); }, pattern, values);
}

Fault failed_assertion(const isa::Instruction& instruction, const ThreadCpu& cpu, unsigned thread) {
  std::string text = printed_text(instruction, cpu);
  while (text.ends_with('\n')) text.pop_back();
  return {FindingKind::assertion,
          fmt::format("assertion failed in thread {}{}{}", thread, text.empty() ? "" : ": ", text),
          "correct the condition or its inputs"};
}

}  // namespace kiln::emu::simt
