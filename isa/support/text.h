#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

// Keeps empty pieces, but gives none for empty text.
std::vector<std::string_view> split(std::string_view text, char separator);

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string_view>& candidates);

// "; did you mean 'x'?", or nothing.
std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates);

// The content of a text file: with LF line ends and no byte-order mark, and converted if that mark
// says UTF-16. Other bytes stay as they are, whatever their encoding.
std::string unify_lines(std::string_view bytes);

// With U+FFFD for whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

// Both of those.
std::string normalise_text(std::string_view bytes);

}  // namespace kiln
