// How firmware prints and asserts.
#include <fmt/core.h>

#include <algorithm>

#include "emu/issue/issue.h"
#include "emu/issue/scalar_memory.h"
#include "emu/units/system/format.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/encoding.h"
#include "isa/table/system.names.h"

namespace kiln::emu::behaviour {
namespace {

// The operands from `a` on, as far as they are given.
std::vector<PrintedValue> values_of(const Issue& issue) {
  const size_t first = issue.instruction().op->position(arg::a);
  std::vector<PrintedValue> values;
  for (size_t i = first; i < issue.instruction().arguments.size() && issue.given(i); ++i) {
    const uint64_t bits = issue.operand(i);
    const isa::Source source = issue.instruction().arguments[i].source;
    if (source == isa::Source::x_register) {
      values.push_back(printed_word(bits));
    } else {
      values.push_back(
          {bits, decode_number(source == isa::Source::integer ? Type::i64 : Type::f32, bits)});
    }
  }
  return values;
}

std::string format(const Issue& issue, uint64_t pattern, std::span<const PrintedValue> values) {
  return format_values([&](uint64_t address) { return issue.read_string(address); }, pattern,
                       values);
}

}  // namespace

void print(Issue& issue) {
  if (!issue.memory().await_turn()) return;
  issue.print(format(issue, issue.operand(arg::format), values_of(issue)));
}

void print_list(Issue& issue) {
  if (!issue.memory().await_turn()) return;
  const auto [pattern, address, count] = issue.operands(arg::format, arg::arguments, arg::count);
  std::vector<uint64_t> words(count);
  issue.read_local(address, words.data(), count * sizeof(uint64_t));
  std::vector<PrintedValue> values(count);
  std::ranges::transform(words, values.begin(), printed_word);
  issue.print(format(issue, pattern, values));
}

void print_memory(Issue& issue) {
  if (!issue.memory().await_payloads()) return;
  const auto [space, address, count] = issue.operands(arg::space, arg::address, arg::count);
  const Type type = issue.type();
  Access access{{static_cast<Space>(space), address, bytes_of(type, count)}};
  if (access.region.space == Space::gm) access.region.base = issue.gm_address(address);
  const std::byte* memory = issue.memory().inspect(access, issue.mnemonic());
  std::string text = "[";
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t bits = load_element(type, memory, i);
    if (i > 0) text += ", ";
    text += is_float(type)      ? fmt::format("{}", static_cast<float>(decode_number(type, bits)))
            : is_unsigned(type) ? fmt::format("{}", bits)
                                : fmt::format("{}", sign_extend(bits, bits_of(type)));
  }
  issue.print(text + "]\n");
}

void assert_true(Issue& issue) {
  if (issue.operand(arg::condition) != 0) return;
  std::string message = "assertion failed";
  if (issue.operand(arg::message) != 0)
    message += ": " + format(issue, issue.operand(arg::message), values_of(issue));
  while (message.ends_with('\n')) message.pop_back();
  throw Fault(FindingKind::assertion, message, "meet the condition that the kernel asks for");
}

}  // namespace kiln::emu::behaviour
