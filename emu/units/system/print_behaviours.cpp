// How firmware prints and asserts. A format is firmware's own text, so it never reaches the
// host's printf.
#include <fmt/core.h>
#include <fmt/printf.h>

#include <algorithm>
#include <bit>

#include "emu/issue/issue.h"
#include "emu/issue/scalar_memory.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/encoding.h"
#include "isa/table/system.names.h"

namespace kiln::emu::behaviour {
namespace {

// One argument, as an integer conversion and as a float conversion would take it.
struct Value {
  uint64_t bits = 0;
  double real = 0;
};

Value from_word(uint64_t bits) { return {bits, std::bit_cast<double>(bits)}; }

// The operands from `a` on, as far as they are given.
std::vector<Value> values_of(const Issue& issue) {
  const size_t first = issue.instruction().op->position(arg::a);
  std::vector<Value> values;
  for (size_t i = first; i < issue.instruction().arguments.size() && issue.given(i); ++i) {
    const uint64_t bits = issue.operand(i);
    const isa::Source source = issue.instruction().arguments[i].source;
    if (source == isa::Source::x_register) {
      values.push_back(from_word(bits));
    } else {
      values.push_back(
          {bits, decode_number(source == isa::Source::integer ? Type::i64 : Type::f32, bits)});
    }
  }
  return values;
}

// `flags` is what stands between '%' and the length.
std::string convert(const Issue& issue, const std::string& flags, char conversion, Value value) {
  const std::string spec = '%' + flags + conversion;
  switch (conversion) {
    case 'd':
    case 'i':
      return fmt::sprintf("%" + flags + "lld", static_cast<long long>(value.bits));
    case 'u':
    case 'x':
    case 'X':
    case 'o':
      return fmt::sprintf("%" + flags + "ll" + conversion,
                          static_cast<unsigned long long>(value.bits));
    case 'p':
      return fmt::format("{:#x}", value.bits);
    case 'c':
      return fmt::sprintf(spec, static_cast<char>(value.bits));
    case 's':
      return fmt::sprintf(spec, issue.read_string(value.bits));
    default:
      return fmt::sprintf(spec, value.real);
  }
}

// A conversion that is malformed or has no argument is printed as it stands.
std::string format(const Issue& issue, uint64_t address, std::span<const Value> values) {
  constexpr size_t kLongestFlags = 6;
  const std::string pattern = issue.read_string(address);
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%' || pattern[at + 1] == '%') {
      text += pattern[at];
      if (pattern[at] == '%') ++at;
      continue;
    }
    const size_t length =
        std::min(pattern.find_first_not_of("-+ #0123456789.", at + 1), pattern.size());
    const size_t last = std::min(pattern.find_first_not_of("hlzjt", length), pattern.size());
    const bool known = std::string_view("diuxXopcsfFeEgG").find(pattern[last]) != std::string::npos;
    try {
      if (known && !values.empty() && length - at <= kLongestFlags) {
        text +=
            convert(issue, pattern.substr(at + 1, length - at - 1), pattern[last], values.front());
        values = values.subspan(1);
        at = last;
        continue;
      }
    } catch (const fmt::format_error&) {
      values = values.subspan(1);
    }
    text += '%';
  }
  return text;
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
  std::vector<Value> values(count);
  std::ranges::transform(words, values.begin(), from_word);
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
