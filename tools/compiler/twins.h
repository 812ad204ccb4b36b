// The vendor's compiler lets a host function and a device function share a name and parameters.
// Each side of a program sees only its own of such *twins*.
#pragma once

#include <set>

#include "tools/compiler/declarations.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// The first tokens of the user's declarations that belong to the side which is not `how.target`.
std::set<size_t> other_sides_twins(const Tokens& tokens,
                                   const std::vector<Declaration>& declarations,
                                   const Rewriting& how);

}  // namespace kiln::compiler
