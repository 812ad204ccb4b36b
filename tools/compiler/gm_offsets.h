// Finds the arithmetic in the user's code that goes into the GM address of a transfer. It works
// back from each slice of a GlobalTensor and each sum with a `__gm__` pointer, through variables,
// members and calls. A mask, a remainder or a right shift ends the search, so hashes are left out.
#pragma once

#include "tools/compiler/ir_module.h"

namespace kiln::compiler {

// The lines of those instructions.
std::set<size_t> gm_offset_arithmetic(const IrModule& module);

}  // namespace kiln::compiler
