// Adds Kiln's own statements to functions of a library that Kiln cannot edit.
//
//     #pragma kiln hook before|after|instead [CLASS::]NAME[/PARAMETER_COUNT] STATEMENTS
//
// In the statements, $1 to $9 are the function's parameters, $* is all of them, and $T1 to $T9
// are the parameters of its own template. A hook that fits no function does nothing.
// __kiln_called_by_user() tells whether the call comes from outside the library; see instrument.h.
#pragma once

#include "tools/compiler/declarations.h"

namespace kiln::compiler {

void apply_hooks(const Tokens& tokens, const std::vector<Declaration>& declarations, Edits& edits);

}  // namespace kiln::compiler
