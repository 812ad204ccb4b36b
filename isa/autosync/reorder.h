#pragma once

#include "isa/autosync/graph.h"

namespace kiln::isa::autosync {

// Within each straight run of code, issues first whatever could start soonest, and of those what
// has the longest chain of work behind it. `graph` describes the listing, and is stale afterwards.
void reorder(Listing& listing, const Graph& graph);

}  // namespace kiln::isa::autosync
