#include "emu/units/system/format.h"

#include <fmt/core.h>
#include <fmt/printf.h>

#include <algorithm>
#include <bit>

namespace kiln::emu {
namespace {

// `flags` is what stands between '%' and the length.
std::string convert_value(const StringReader& read_string, const std::string& flags,
                          char conversion, PrintedValue value) {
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
      return fmt::sprintf(spec, read_string(value.bits));
    default:
      return fmt::sprintf(spec, value.real);
  }
}

}  // namespace

PrintedValue printed_word(uint64_t bits) { return {bits, std::bit_cast<double>(bits)}; }

std::string format_values(const StringReader& read_string, uint64_t pattern_address,
                          std::span<const PrintedValue> values) {
  constexpr size_t kLongestFlags = 6;
  const std::string pattern = read_string(pattern_address);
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
        text += convert_value(read_string, pattern.substr(at + 1, length - at - 1), pattern[last],
                              values.front());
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

}  // namespace kiln::emu
