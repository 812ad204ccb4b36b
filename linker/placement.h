#pragma once

#include "isa/assembler/assembler.h"
#include "linker/link_script.h"

namespace kiln::linker {

// Sections first, then tiles in the order of their declaration, around those with `at=`.
std::vector<isa::PlacementError> place(isa::Program& program, const LinkScript& script);

}  // namespace kiln::linker
