// Leaves out the declarations that nothing names, before clang spends time on them.
#pragma once

#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// What may go is most of the library, and the other side's half of a whole program: for the
// cores that is host functions and their globals, which would neither compile nor link there.
// Only names are compared, so every overload and every namesake of a named thing stays.
std::string leave_out_unused(std::string_view text, const Rewriting& how);

}  // namespace kiln::compiler
