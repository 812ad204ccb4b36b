#include "isa/assembler/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "isa/support/error.h"

namespace kiln::isa {
namespace {

constexpr size_t kShownBytes = 160;

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

size_t character_start(std::string_view text, size_t offset) {
  if (offset >= text.size()) return text.size();
  while (offset > 0 && continues_character(text[offset])) --offset;
  return offset;
}

// Control characters in a source file must not reach the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if ((c >= 0 && c < ' ' && c != '\t') || c == '\x7f') c = '?';
  }
  return result;
}

size_t offset_in(std::string_view line, std::string_view part) {
  const std::less_equal<const char*> ordered;
  if (!ordered(line.data(), part.data()) || !ordered(part.data(), line.data() + line.size())) {
    return std::string_view::npos;
  }
  return static_cast<size_t>(part.data() - line.data());
}

std::string line_and_caret(std::string_view line, size_t offset) {
  const size_t first = character_start(line, offset > kShownBytes ? offset - kShownBytes / 2 : 0);
  const size_t last = character_start(line, offset + kShownBytes);
  std::string caret;
  for (const char c : line.substr(first, offset - first)) {
    if (continues_character(c)) continue;
    const bool wide = static_cast<unsigned char>(c) >= 0xe3;  // CJK takes two columns
    caret += c == '\t' ? "\t" : wide ? "  " : " ";
  }
  return fmt::format("{}\n{}^\n", printable(line.substr(first, last - first)), caret);
}

// The cause of many errors: a habit from another keyboard, system or assembler.
std::string habit_note(const Statement& statement) {
  constexpr std::pair<std::string_view, char> kLookalikes[] = {
      {"，", ','}, {"：", ':'}, {"；", ';'}, {"（", '('}, {"）", ')'}, {"【", '['},
      {"】", ']'}, {"。", '.'}, {"“", '"'},  {"”", '"'},  {"−", '-'},  {"–", '-'}};
  const std::string_view outside_strings = statement.text.substr(0, statement.text.find('"'));
  for (const auto& [typed, meant] : kLookalikes) {
    if (outside_strings.find(typed) == std::string_view::npos) continue;
    return fmt::format("note: '{}' is not ASCII; write '{}'\n", typed, meant);
  }
  if (statement.name == ".include" && statement.text.find('\\') != std::string_view::npos) {
    return "note: write / between folders\n";
  }
  if (statement.line.find('\0') != std::string_view::npos) {
    return "note: this is binary, or UTF-16 with no byte-order mark; save it as UTF-8\n";
  }
  return "";
}

}  // namespace

std::string in_quotes(std::string_view text) {
  const size_t end = character_start(text, kShownBytes / 2);
  return fmt::format("'{}{}'", text.substr(0, end), end < text.size() ? "..." : "");
}

void Diagnostics::add(const Listing& source, const Statement& statement, const SyntaxError& error) {
  const auto same_place = [&](const Entry& entry) {
    return entry.user == statement.user && entry.written == statement.written;
  };
  if (full() || std::ranges::any_of(entries_, same_place)) return;
  size_t offset = offset_in(statement.line, error.where);
  if (offset == std::string_view::npos) offset = offset_in(statement.line, statement.head);
  if (offset == std::string_view::npos) offset = 0;
  const auto before = statement.line.substr(0, offset);
  const auto column = 1 + std::ranges::count_if(before, std::not_fn(continues_character));
  std::string text = fmt::format("{}:{}:{}: error: {}\n{}", source.files[statement.written.file],
                                 statement.written.line, column, printable(error.message),
                                 line_and_caret(statement.line, offset));
  text += habit_note(statement);
  if (statement.user != statement.written) {
    text += fmt::format("{}:{}: note: in the macro invoked here\n",
                        source.files[statement.user.file], statement.user.line);
  }
  entries_.push_back({statement.user, statement.written, std::move(text)});
}

void Diagnostics::add(const std::string& file, const std::string& message) {
  constexpr Position kLast{UINT32_MAX, 0};
  entries_.push_back({kLast, kLast, fmt::format("{}: error: {}\n", file, message)});
}

void Diagnostics::throw_if_any() const {
  if (empty()) return;
  std::vector<Entry> sorted = entries_;
  std::ranges::stable_sort(sorted, {},
                           [](const Entry& e) { return std::pair(e.user.file, e.user.line); });
  std::string text;
  for (const Entry& entry : sorted) text += entry.text;
  if (full()) text += fmt::format("stopped after {} errors\n", kMaxErrors);
  throw PlacedError(text);
}

}  // namespace kiln::isa
