// Finds the declarations at namespace and class scope, by their brackets and a few keywords.
// Judging the C++ is left to clang.
#pragma once

#include <vector>

#include "tools/compiler/tokens.h"

namespace kiln::compiler {

inline constexpr size_t kNoToken = SIZE_MAX;

// Positions are token indices.
struct Declaration {
  size_t begin = 0;
  size_t specifiers = 0;            // after template heads, `extern "C"` and [[attributes]]
  size_t template_head = kNoToken;  // the `<` of the last one
  size_t parameters = kNoToken;     // the `(` of a function
  size_t body = kNoToken;           // the `{` of a function's definition
  size_t head_end = 0;              // the first `{`, or the `;`
  bool in_class = false;
  bool constructs_or_destroys = false;
};

// Throws InputError for scopes nested too deeply.
std::vector<Declaration> find_declarations(const Tokens& tokens);

// The `>` that closes the `<` at `open`, or else the token that shows there to be none.
size_t closing_angle(const Tokens& tokens, size_t open);

struct Parameter {
  size_t name = kNoToken;
  size_t end = 0;  // where a missing name would go
  bool pack = false;
};

// Of a function or a template, between the brackets at `open` and `close`.
std::vector<Parameter> find_parameters(const Tokens& tokens, size_t open, size_t close);

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates);

}  // namespace kiln::compiler
