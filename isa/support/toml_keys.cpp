#include "isa/support/toml_keys.h"

#include <algorithm>
#include <string>

namespace kiln {
namespace {

// The position after the string that opens at `at`.
size_t skip_string(std::string_view text, size_t at) {
  const char quote = text[at];
  const bool is_long = text.substr(at, 3) == std::string(3, quote);
  const std::string closer(is_long ? 3 : 1, quote);
  for (at += closer.size(); at < text.size() && !text.substr(at).starts_with(closer); ++at) {
    if (text[at] == '\\' && quote == '"') ++at;
  }
  // A long string may end in quotes of its own.
  return is_long ? text.find_first_not_of(quote, at) : at + 1;
}

}  // namespace

std::optional<unsigned> line_of_deep_key(std::string_view toml) {
  unsigned parts = 1;
  for (size_t at = 0; at < toml.size();) {
    const char c = toml[at];
    if (c == ',' || c == '=' || c == '\n') parts = 1;
    if (c == '.' && ++parts > kMaxKeyParts) {
      return 1 + static_cast<unsigned>(std::ranges::count(toml.substr(0, at), '\n'));
    }
    at = c == '"' || c == '\'' ? skip_string(toml, at) : c == '#' ? toml.find('\n', at) : at + 1;
  }
  return std::nullopt;
}

}  // namespace kiln
