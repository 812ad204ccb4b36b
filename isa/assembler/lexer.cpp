#include "isa/assembler/lexer.h"

#include <algorithm>
#include <charconv>

#include "isa/support/text.h"

namespace kiln::isa {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The length of the string or character literal at the front, or 1 for anything else.
size_t token_length(std::string_view text) {
  if (text[0] == '\'') {
    const size_t closing = text.size() > 1 && text[1] == '\\' ? 3 : 2;
    return closing < text.size() && text[closing] == '\'' ? closing + 1 : 1;
  }
  if (text[0] != '"') return 1;
  size_t i = 1;
  while (i < text.size() && text[i] != '"' && text[i] != '\n') {
    i += text[i] == '\\' && i + 1 < text.size() && text[i + 1] != '\n' ? 2U : 1U;
  }
  return i < text.size() && text[i] == '"' ? i + 1 : i;
}

// The length of the blank at the front, if it is one that web pages, Chinese keyboards, joined
// files or DOS leave.
size_t odd_blank_length(std::string_view text) {
  if (text[0] >= ' ' && text[0] <= '~') return 0;
  for (const std::string_view blank : {"\u00a0", "\u3000", "\u200b", "\u202f", "\ufeff", "\x1a"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

// As trim, but an empty result still says where it is.
std::string_view strip(std::string_view text) {
  const std::string_view trimmed = trim(text);
  return trimmed.empty() ? text.substr(text.size()) : trimmed;
}

void lex_operation(Statement& statement) {
  const std::string_view text = statement.text;
  statement.head = text.substr(0, std::max<size_t>(name_length(text), 1));
  const std::string_view rest = strip(text.substr(statement.head.size()));
  const std::string_view second = rest.substr(0, name_length(rest));
  if (rest.starts_with('=') && !rest.starts_with("==")) {
    statement.name = ".set";
    statement.operands = {statement.head, strip(rest.substr(1))};
  } else if (second.size() == 4 && lower_case(second) == ".req") {
    statement.name = ".req";
    statement.operands = {statement.head, strip(rest.substr(second.size()))};
  } else {
    statement.name = lower_case(statement.head);
    statement.operands = split_operands(rest);
  }
}

void lex_statement(std::string_view text, Statement statement, std::vector<Statement>& statements) {
  for (text = strip(text); !text.empty();) {
    const size_t length = name_length(text);
    statement.is_label = length > 0 && length < text.size() && text[length] == ':';
    if (!statement.is_label) {
      statement.text = text;
      lex_operation(statement);
      statements.push_back(std::move(statement));
      return;
    }
    statement.head = text.substr(0, length);
    statement.text = text.substr(0, length + 1);
    statements.push_back(statement);
    text = strip(text.substr(length + 1));
  }
}

}  // namespace

bool is_name_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

size_t name_length(std::string_view text) {
  return static_cast<size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
}

bool is_symbol_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && name_length(text) == text.size() && text != ".";
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

uint32_t blank_block_comments(std::string& text) {
  bool line_is_blank = true;
  for (size_t i = 0; i < text.size();) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (rest.starts_with("//") || (line_is_blank && rest[0] == '#')) {
      i = text.find('\n', i);
    } else if (rest.starts_with("/*")) {
      const size_t closing = text.find("*/", i + 2);
      const size_t opening = i;
      for (const size_t end = closing == std::string::npos ? text.size() : closing + 2; i < end;
           ++i) {
        if (text[i] != '\n') text[i] = ' ';
      }
      if (closing == std::string::npos) {
        const auto before = std::string_view(text).substr(0, opening);
        return 1 + static_cast<uint32_t>(std::ranges::count(before, '\n'));
      }
    } else if (const size_t length = odd_blank_length(rest)) {
      std::fill_n(&text[i], length, ' ');
    } else {
      line_is_blank = rest[0] == '\n' || (line_is_blank && (rest[0] == ' ' || rest[0] == '\t'));
      i += token_length(rest);
    }
  }
  return 0;
}

void lex_line(std::string_view line, Position position, std::vector<Statement>& statements) {
  if (trim(line).starts_with('#')) return;
  Statement blank;
  blank.line = line;
  blank.written = blank.user = position;
  size_t start = 0;
  size_t i = 0;
  for (; i < line.size() && !line.substr(i).starts_with("//"); i += token_length(line.substr(i))) {
    if (line[i] != ';') continue;
    lex_statement(line.substr(start, i - start), blank, statements);
    start = i + 1;
  }
  lex_statement(line.substr(start, i - start), blank, statements);
}

std::vector<std::string_view> split_operands(std::string_view text) {
  std::vector<std::string_view> operands;
  if (trim(text).empty()) return operands;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); i += token_length(text.substr(i))) {
    const char c = text[i];
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (c == ')' || c == ']' || c == '}') --depth;
    if (c != ',' || depth > 0) continue;
    operands.push_back(strip(text.substr(start, i - start)));
    start = i + 1;
  }
  operands.push_back(strip(text.substr(start)));
  return operands;
}

std::optional<NamedOperand> split_named(std::string_view text) {
  const std::string_view name = text.substr(0, name_length(text));
  const std::string_view rest = strip(text.substr(name.size()));
  if (name.empty() || !rest.starts_with('=') || rest.starts_with("==")) return std::nullopt;
  return NamedOperand{name, strip(rest.substr(1))};
}

char take_character(std::string_view& text) {
  const std::string_view start = text;
  text.remove_prefix(1);
  if (start[0] != '\\' || text.empty()) return start[0];
  const bool hex = text[0] == 'x';
  const std::string_view digits = hex ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  const auto parsed =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 8);
  if (parsed.ec == std::errc{}) {
    text.remove_prefix(static_cast<size_t>(parsed.ptr - text.data()));
    return static_cast<char>(code);
  }
  constexpr std::string_view kLetters = "abfnrtv\\'\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
  const size_t index = kLetters.find(text[0]);
  if (index == std::string_view::npos) {
    throw SyntaxError{start, R"(unknown escape; use \n, \t, \\, \", \xHH or octal digits)"};
  }
  text.remove_prefix(1);
  return kMeanings[index];
}

std::string parse_string(std::string_view text) {
  if (!text.starts_with('"')) throw SyntaxError{text, "expected a string in double quotes"};
  std::string bytes;
  std::string_view rest = text.substr(1);
  while (!rest.empty() && rest[0] != '"') bytes += take_character(rest);
  if (rest.empty()) throw SyntaxError{text, "the string has no closing quote"};
  if (rest.size() > 1) throw SyntaxError{rest.substr(1), "unexpected text after the string"};
  return bytes;
}

}  // namespace kiln::isa
