// Overlaps the two sides of a mixed kernel. A loop that pushes a tile and then waits to pop the
// answer is cut in two between them, and its first stage runs one round ahead of its second.
#pragma once

#include "isa/autosync/graph.h"

namespace kiln::isa::autosync {

// Gives a note for each such loop: that it now runs ahead, or why it cannot.
std::vector<std::pair<Position, std::string>> pipeline_loops(Listing& listing, const Graph& graph);

}  // namespace kiln::isa::autosync
