#pragma once

#include <span>

#include "isa/assembler/statement.h"

namespace kiln::isa {

struct Macro {
  struct Parameter {
    std::string_view name;
    std::string_view value = {};  // the default, or the argument once bound
    bool required = false;
    bool takes_rest = false;
  };
  using Parameters = std::vector<Parameter>;

  std::string name;  // in lower case
  Parameters parameters;
  std::vector<Statement> body;
};

// All three throw SyntaxError.
Macro define_macro(const Statement& header, std::span<const Statement> body);
Macro::Parameters bind_arguments(const Macro& macro, const Statement& invocation);
// Replaces \name, \() and \@, which becomes `serial`.
std::string substitute(std::string_view text, const Macro::Parameters& arguments, uint64_t serial);

}  // namespace kiln::isa
