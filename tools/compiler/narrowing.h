// Tells the checker when the user's code cuts an integer down and loses bits. Once optimised, such
// a conversion looks like a deliberate mask, so this works before any pass has run. A value that
// fits costs a compare and a branch; one that does not goes through `narrowed`.
#pragma once

#include "tools/compiler/ir_module.h"

namespace kiln::compiler {

// 32-bit arithmetic is watched where it leads to the GM address of a transfer, or with `all_wraps`
// everywhere.
void watch_narrowing(IrModule& module, bool all_wraps);

// Clang has cut constants down already, and only its `warnings` tell what they were.
void watch_narrowed_constants(IrModule& module, std::string_view warnings);

}  // namespace kiln::compiler
