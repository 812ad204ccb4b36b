// The assembler's stages: text -> statements (lexer.h) -> statements with macros, repeats,
// conditions and includes resolved (expander.h) -> a placed program (assembler.h).
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::isa {

struct Position {
  uint32_t file = 0;  // in Listing::files
  uint32_t line = 0;

  bool operator==(const Position&) const = default;
};

// A label, an instruction or a directive. The views lie in `line`, so any of them, or any part of
// one, locates a caret.
struct Statement {
  bool is_label = false;
  std::string name;       // in lower case; empty for a label
  std::string_view head;  // the label or the name, as written
  std::vector<std::string_view> operands;
  std::string_view text;  // all of the statement
  std::string_view line;
  Position written;
  Position user;  // `written`, or the outermost macro invocation
};

// Owns the text that statements point into.
struct Listing {
  std::vector<std::string> files;
  std::deque<std::string> texts;
  std::vector<Statement> statements;
  std::vector<std::string> macro_names;  // for spelling hints

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
};

// Thrown for what is wrong with one statement.
struct SyntaxError {
  std::string_view where;
  std::string message;
};

}  // namespace kiln::isa
