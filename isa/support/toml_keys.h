#pragma once

#include <optional>
#include <string_view>

namespace kiln {

inline constexpr unsigned kMaxKeyParts = 32;

// The line of the first dotted key with more parts than that. toml++ limits nested values but not
// dotted keys, and recurses over both, so ask this before parsing.
std::optional<unsigned> line_of_deep_key(std::string_view toml);

}  // namespace kiln
