#pragma once

#include <string>

namespace kiln::compiler {

// The text of <kiln_builtins.h>: the enumerations that operands use, and for each row of the
// instruction table without a tile operand, `template <kiln::Type...> __kiln_IDENTIFIER(...)`.
std::string builtins_header();

}  // namespace kiln::compiler
