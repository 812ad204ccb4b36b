#include "isa/support/text.h"

#include <iconv.h>
#include <utf8.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

namespace kiln {
namespace {

// Edits needed to turn one into the other; swapping two neighbours counts as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(previous.begin(), previous.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(row);
  }
  return previous[b.size()];
}

// Which characters occur in it, roughly, in either case.
uint32_t letters_of(std::string_view text) {
  uint32_t letters = 0;
  for (const char c : text) letters |= 1U << (c & 31);
  return letters;
}

// From where it is damaged, the bytes stay, for whoever reads them to refuse.
std::string from_utf16(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  std::string text(bytes.size() * 2, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return text.append(in, in_left);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  if (text.empty()) return pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestName = 128, kMostCandidates = 10'000;
  if (name.size() > kLongestName || candidates.size() > kMostCandidates) return std::nullopt;
  const std::string wanted = lower_case(name);
  const uint32_t ours = letters_of(name);
  size_t best = name.size() / 3 + 2;
  std::optional<std::string> nearest;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= name.size() + best || name.size() >= candidate.size() + best) continue;
    // Each character that only one side has takes an edit.
    const uint32_t theirs = letters_of(candidate);
    const int least = std::max(std::popcount(ours & ~theirs), std::popcount(theirs & ~ours));
    if (static_cast<size_t>(least) >= best) continue;
    const size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

std::string unify_lines(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  const std::string decoded = is_utf16 ? from_utf16(bytes) : std::string(bytes);
  std::string text;
  text.reserve(decoded.size());
  for (size_t i = 0; i < decoded.size(); ++i) {
    if (decoded[i] != '\r') {
      text += decoded[i];
    } else if (i + 1 == decoded.size() || decoded[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

std::string valid_utf8(std::string_view bytes) { return utf8::replace_invalid(bytes); }

std::string normalise_text(std::string_view bytes) { return valid_utf8(unify_lines(bytes)); }

}  // namespace kiln
