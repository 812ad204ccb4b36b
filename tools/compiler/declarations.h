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
  size_t end = 0;                   // the last token
  // What it declares, which is `operator` for one. None if that is not one plain name.
  size_t name = kNoToken;
  std::vector<size_t> qualifiers = {};  // A and B of `A<T>::B::name`
  std::string_view space = {};          // the innermost namespace; "{" for one without a name
  bool in_class = false;
  bool defines_class = false;
  bool constructs_or_destroys = false;
};

// A class follows its members. Throws InputError for scopes nested too deeply.
std::vector<Declaration> find_declarations(const Tokens& tokens);

// The `>` that closes the `<` at `open`, or else the token that shows there to be none.
size_t closing_angle(const Tokens& tokens, size_t open);

struct Parameter {
  size_t begin = 0;
  size_t name = kNoToken;
  size_t end = 0;  // where a missing name would go
  bool pack = false;
};

// Of a function or a template, between the brackets at `open` and `close`.
std::vector<Parameter> find_parameters(const Tokens& tokens, size_t open, size_t close);

// The first `word` among the specifiers, which is where the dialect's markers are.
size_t find_specifier(const Tokens& tokens, const Declaration& declared, std::string_view word);
bool has_specifier(const Tokens& tokens, const Declaration& declared, std::string_view word);

// Whether it is a function whose return type comes from its body.
bool deduces_its_type(const Tokens& tokens, const Declaration& function);

struct NamedParameter {
  std::string name;
  bool pack = false;
  std::string declaration = {};  // with the name, and without a default

  [[nodiscard]] std::string expanded() const { return pack ? name + "..." : name; }
};

// Of the function or the template whose list opens at `open`. Gives a name to each that has none.
std::vector<NamedParameter> name_parameters(const Tokens& tokens, size_t open, Edits& edits);

}  // namespace kiln::compiler
