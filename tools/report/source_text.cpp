#include "tools/report/source_text.h"

#include <algorithm>
#include <cctype>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/report/statements.h"

namespace kiln::report {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

// Each statement, with the separator after it or before it.
std::string joined_statements(const Insertion& insertion, const std::string& separator) {
  std::string text;
  for (const std::string& statement : insertion.statements) {
    text += insertion.after ? separator + statement : statement + separator;
  }
  return text;
}

// Calls that run each time a condition is tested.
std::string as_operands(const Insertion& insertion) {
  std::string text;
  for (const std::string& call : insertion.statements)
    text += call.substr(0, call.size() - 1) + ", ";
  return text;
}

size_t after_labels(std::string_view line) {
  size_t at = std::min(line.find_first_not_of(" \t"), line.size());
  for (size_t end = at; end < line.size(); ++end) {
    const auto c = static_cast<unsigned char>(line[end]);
    if (c == ':') return end + 1 + after_labels(line.substr(end + 1));
    if (std::isalnum(c) == 0 && std::string_view("_.$\\@").find(line[end]) == line.npos) break;
  }
  return at;
}

}  // namespace

SourceText::SourceText(std::string path) : path_(std::move(path)) {
  if (path_.empty()) return;
  try {
    bytes_ = read_file(path_, kMaxTextFileBytes);
    const std::string text = read_text_file(path_);
    for (const std::string_view piece : split(text, '\n')) lines_.emplace_back(piece);
  } catch (const InputError&) {
    return;
  }
  if (bytes_.find('\0') != std::string::npos) return;  // UTF-16 can be shown, but not edited
  line_starts_.push_back(bytes_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  for (size_t at = 0; at < bytes_.size(); ++at) {
    if (bytes_[at] == '\n') line_starts_.push_back(at + 1);
  }
}

const std::string& SourceText::line(unsigned number) const {
  static const std::string kNothing;
  return number >= 1 && number <= lines_.size() ? lines_[number - 1] : kNothing;
}

bool SourceText::mentions(std::string_view text) const { return bytes_.find(text) != text.npos; }

bool SourceText::is_blank(size_t begin, size_t end) const {
  return begin <= end && bytes_.find_first_not_of(" \t\r\n", begin) >= end;
}

size_t SourceText::line_begin(size_t offset) const {
  return *std::prev(std::ranges::upper_bound(line_starts_, offset));
}

size_t SourceText::line_end(size_t offset) const {
  return std::min(bytes_.find_first_of("\r\n", offset), bytes_.size());
}

Edit SourceText::edit_at(size_t offset, std::string text) const {
  const auto line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
  const auto before = std::string_view(bytes_).substr(0, offset).substr(line_begin(offset));
  const auto column = 1 + std::ranges::count_if(before, starts_character);
  return {path_, offset, static_cast<unsigned>(line), static_cast<unsigned>(column),
          std::move(text)};
}

std::string SourceText::break_before(size_t offset) const {
  std::string text = mentions("\r\n") ? "\r\n" : "\n";
  for (size_t at = line_begin(offset); at < offset; ++at) text += bytes_[at] == '\t' ? '\t' : ' ';
  return text;
}

std::vector<Edit> SourceText::insert_assembly(const Insertion& insertion) const {
  if (insertion.line == 0 || insertion.line > line_starts_.size()) return {};
  const size_t begin = line_starts_[insertion.line - 1];
  const size_t end = line_end(begin);
  const size_t instruction =
      begin + after_labels(std::string_view(bytes_).substr(begin, end - begin));
  return {edit_at(insertion.after ? end : instruction,
                  joined_statements(insertion, break_before(instruction)))};
}

std::vector<Edit> SourceText::insert_cpp(const Insertion& insertion) const {
  if (insertion.line == 0 || insertion.line > line_starts_.size()) return {};
  const size_t begin = line_starts_[insertion.line - 1];
  std::vector<Edit> edits;
  for (const Statement& found : statements_in(bytes_, begin, line_end(begin), insertion.callee)) {
    if (found.role == Statement::Role::condition) {
      if (insertion.after) return {};
      edits.push_back(edit_at(found.begin, as_operands(insertion)));
    } else if (found.role == Statement::Role::sole_body) {
      const std::string added = joined_statements(insertion, " ");
      edits.push_back(edit_at(found.begin, insertion.after ? "{ " : "{ " + added));
      edits.push_back(edit_at(found.end, insertion.after ? added + " }" : " }"));
    } else {
      const std::string_view all = bytes_;
      const std::string_view rest = trim(all.substr(0, line_end(found.end)).substr(found.end));
      const bool has_its_lines =
          trim(all.substr(0, found.begin).substr(line_begin(found.begin))).empty() &&
          (rest.empty() || rest.starts_with("//"));
      const size_t end = has_its_lines ? line_end(found.end) : found.end;
      edits.push_back(
          edit_at(insertion.after ? end : found.begin,
                  joined_statements(insertion, has_its_lines ? break_before(found.begin) : " ")));
    }
  }
  return edits;
}

}  // namespace kiln::report
