#pragma once

#include "isa/autosync/graph.h"

namespace kiln::isa::autosync {

// Fills in the registers, pipe and uses of each node. `signatures` goes with Graph::entries.
// Pointer arguments are taken to lead to different buffers; a GM address that cannot be traced to
// them may lead anywhere.
void find_uses(Graph& graph, std::span<const Signature> signatures);

}  // namespace kiln::isa::autosync
