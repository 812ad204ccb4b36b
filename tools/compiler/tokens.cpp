#include "tools/compiler/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

size_t line_end(std::string_view text, size_t at) {
  return std::min(text.find('\n', at), text.size());
}

size_t quoted_end(std::string_view text, size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\' && at + 1 < text.size() && text[at + 1] != '\n') ++at;
  }
  return at;
}

size_t raw_string_end(std::string_view text, size_t quote) {
  constexpr size_t kMaxDelimiter = 16;
  const size_t length = text.substr(quote + 1, kMaxDelimiter + 1).find('(');
  if (length == kNowhere) return quoted_end(text, quote);
  const std::string closing = fmt::format("){}\"", text.substr(quote + 1, length));
  const size_t close = text.find(closing, quote + length + 2);
  return close == kNowhere ? text.size() : close + closing.size();
}

size_t token_end(std::string_view text, size_t at) {
  const char first = text[at];
  if (first == '"' || first == '\'') return quoted_end(text, at);
  if (is_letter(first) || is_digit(first)) {
    size_t end = at;
    while (end < text.size() && (is_letter(text[end]) || is_digit(text[end]) ||
                                 (is_digit(first) && (text[end] == '\'' || text[end] == '.')))) {
      ++end;
    }
    const bool raw = end < text.size() && text[end] == '"' &&
                     is_one_of(text.substr(at, end - at), {"R", "LR", "uR", "UR", "u8R"});
    return raw ? raw_string_end(text, end) : end;
  }
  if (first != ':' && first != '-' && first != '.') return at + 1;
  for (const std::string_view several : {"::", "->", "..."}) {
    if (text.substr(at).starts_with(several)) return at + several.size();
  }
  return at + 1;
}

bool uses_dialect(std::string_view text) {
  return text.find("aicore") != kNowhere || text.find("__kiln_") != kNowhere;
}

}  // namespace

std::optional<LineMarker> parse_line_marker(std::string_view line) {
  if (!line.starts_with("# ")) return std::nullopt;
  LineMarker marker;
  const auto parsed = std::from_chars(line.data() + 2, line.data() + line.size(), marker.line);
  size_t at = static_cast<size_t>(parsed.ptr - line.data());
  if (parsed.ec != std::errc{} || !line.substr(at).starts_with(" \"")) return std::nullopt;
  marker.file.reserve(line.size());
  for (at += 2; at < line.size() && line[at] != '"'; ++at) {
    if (line[at] != '\\' || at + 1 == line.size()) {
      marker.file += line[at];
    } else if (is_digit(line[++at])) {
      const std::string_view digits = line.substr(at, 3);
      unsigned byte = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8);
      marker.file += static_cast<char>(byte);
      at += digits.size() - 1;
    } else {
      marker.file += line[at] == 't' ? '\t' : line[at] == 'n' ? '\n' : line[at];
    }
  }
  marker.enters = line.find(" 1", at) != kNowhere;
  marker.returns = line.find(" 2", at) != kNowhere;
  marker.system = line.find(" 3", at) != kNowhere;
  return marker;
}

std::string_view Piece::body() const {
  return marker.file.empty() ? text : text.substr(std::min(line_end(text, 0) + 1, text.size()));
}

std::vector<Piece> split_at_markers(std::string_view text) {
  std::vector<Piece> pieces;
  while (!text.empty()) {
    const size_t next = text.find("\n# ");
    const std::string_view piece = text.substr(0, next == kNowhere ? next : next + 1);
    const auto marker = parse_line_marker(piece.substr(0, line_end(piece, 0)));
    if (marker || pieces.empty()) {
      pieces.push_back({piece, marker.value_or(LineMarker{})});
    } else {  // a line of a raw string
      pieces.back().text = {pieces.back().text.begin(), piece.end()};
    }
    text.remove_prefix(piece.size());
  }
  return pieces;
}

bool is_standard(const Piece& piece) {
  return piece.marker.system && piece.marker.file.starts_with("/usr/") &&
         !piece.marker.file.starts_with("/usr/local/") &&
         !piece.marker.file.starts_with("/usr/share/");
}

Tokens::Tokens(std::string_view text, const std::vector<std::string>& library) : text_(text) {
  const std::vector<Piece> pieces = split_at_markers(text);
  tokens_.reserve(text.size() / 4);
  const auto in_library = [&](const Piece& piece) {
    return std::ranges::any_of(
        library, [&](const std::string& folder) { return piece.marker.file.starts_with(folder); });
  };
  std::set<std::string_view> dialect_files;  // PTO may be installed among the system's headers
  for (const Piece& piece : pieces) {
    if (piece.marker.system && !in_library(piece) && uses_dialect(piece.text)) {
      dialect_files.insert(piece.marker.file);
    }
  }
  for (const Piece& piece : pieces) {
    const bool is_library = in_library(piece);
    if (piece.marker.system && !is_library && !dialect_files.contains(piece.marker.file)) {
      if (!is_standard(piece)) foreign_.push_back(piece.body());
      continue;
    }
    read_piece(piece.text);
    in_library_.resize(size(), is_library);
  }
  match_brackets();
}

void Tokens::read_piece(std::string_view piece) {
  const auto start = static_cast<size_t>(piece.data() - text_.data());
  bool line_start = true;
  for (size_t at = 0; at < piece.size();) {
    const char c = piece[at];
    if (c == '\n' || c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      line_start |= c == '\n';
      ++at;
    } else if (c == '#' && line_start) {
      const std::string_view line = piece.substr(at, line_end(piece, at) - at);
      if (line.starts_with("#pragma")) pragmas_.push_back(line);
      at += line.size();
    } else {
      const size_t end = token_end(piece, at);
      tokens_.push_back({static_cast<uint32_t>(start + at), static_cast<uint32_t>(end - at), 0});
      at = end;
      line_start = false;
    }
  }
}

void Tokens::match_brackets() {
  std::vector<size_t> open;
  for (uint32_t i = 0; i < size(); ++i) {
    const char c = text_[tokens_[i].offset];
    tokens_[i].closer = i;
    if (c == '(' || c == '[' || c == '{') {
      tokens_[i].closer = static_cast<uint32_t>(size());
      open.push_back(i);
    } else if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
      tokens_[open.back()].closer = i;
      open.pop_back();
    }
  }
}

bool Tokens::is_name(size_t i) const {
  return i < size() && is_letter((*this)[i].front()) && (*this)[i].back() != '"';
}

bool Tokens::spells(size_t i, std::string_view text) const {
  return i < size() && text_.substr(tokens_[i].offset).starts_with(text);
}

std::string Tokens::joined(size_t begin, size_t end) const {
  std::string text;
  for (size_t at = begin; at < std::min(end, size()); ++at) {
    if (at != begin && (*this)[at - 1].end() != (*this)[at].begin()) text += ' ';
    text += (*this)[at];
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string Tokens::place(size_t i) const {
  const size_t offset = i < size() ? tokens_[i].offset : text_.size();
  LineMarker here{1, "<input>"};
  for (size_t at = 0, end = 0; (end = line_end(text_, at)) < offset; at = end + 1) {
    ++here.line;
    if (auto marker = parse_line_marker(text_.substr(at, end - at))) here = std::move(*marker);
  }
  return fmt::format("{}:{}", here.file, here.line);
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates) {
  return std::ranges::find(candidates, token) != candidates.end();
}

void refuse(const Tokens& tokens, size_t at, std::string_view why) {
  throw PlacedError(fmt::format("{}: error: {}", tokens.place(at), why));
}

void Edits::replace(size_t first, size_t last, std::string text) {
  if (first > last || last >= tokens_.size()) return;
  replace(std::string_view(tokens_[first].begin(), tokens_[last].end()), std::move(text));
}

void Edits::replace(std::string_view piece, std::string text) {
  const auto begin = static_cast<size_t>(piece.data() - tokens_.text().data());
  edits_.push_back({begin, begin + piece.size(), std::move(text)});
}

void Edits::insert_before(size_t token, const std::string& text) {
  if (token < tokens_.size()) replace(tokens_[token].substr(0, 0), text);
}

void Edits::insert_after(size_t token, const std::string& text) {
  if (token < tokens_.size()) replace(tokens_[token].substr(tokens_[token].size()), text);
}

std::string Edits::apply() const {
  std::vector<const Edit*> order;
  order.reserve(edits_.size());
  for (const Edit& edit : edits_) order.push_back(&edit);
  // At one place: insertions as they were made, then the widest replacement.
  std::ranges::stable_sort(order, {}, [](const Edit* edit) {
    return std::pair(edit->begin, edit->end == edit->begin ? 0 : ~edit->end);
  });
  const std::string_view text = tokens_.text();
  std::string result;
  result.reserve(text.size());
  size_t done = 0;
  for (const Edit* edit : order) {
    if (edit->begin < done) continue;
    result += text.substr(done, edit->begin - done);
    result += edit->text;
    const std::string_view dropped = text.substr(edit->begin, edit->end - edit->begin);
    // Padding keeps the columns of clang's messages right.
    if (dropped.find('\n') == kNowhere && dropped.size() > edit->text.size()) {
      result.append(dropped.size() - edit->text.size(), ' ');
    }
    for (size_t at = dropped.find('\n'); at != kNowhere; at = dropped.find('\n', at + 1)) {
      const std::string_view line = dropped.substr(at, line_end(dropped, at + 1) - at);
      result += line.starts_with("\n# ") || line.starts_with("\n#pragma pack") ? line : "\n";
    }
    done = edit->end;
  }
  result += text.substr(done);
  return result;
}

}  // namespace kiln::compiler
