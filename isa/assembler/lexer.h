#pragma once

#include <optional>

#include "isa/assembler/statement.h"

namespace kiln::isa {

bool is_name_character(char c);
// How many leading characters could belong to a name or a number.
size_t name_length(std::string_view text);
bool is_symbol_name(std::string_view text);
bool is_digits(std::string_view text);

// Turns each /* */ comment into spaces, and so too each non-ASCII blank outside a string. Gives the
// line of a comment that never ends, or 0.
uint32_t blank_block_comments(std::string& text);

// Appends the statements of one line. Never fails: later stages judge what it finds.
void lex_line(std::string_view line, Position position, std::vector<Statement>& statements);

// Splits at the commas outside brackets and quotes, and trims the pieces.
std::vector<std::string_view> split_operands(std::string_view text);

struct NamedOperand {
  std::string_view name;
  std::string_view value;
};
// `name=value`
std::optional<NamedOperand> split_named(std::string_view text);

// Takes one character, or one backslash escape, from the front.
char take_character(std::string_view& text);
// The bytes of a "string literal". Throws SyntaxError.
std::string parse_string(std::string_view text);

}  // namespace kiln::isa
