// Commands of one pipe may overlap too, and tokens order only different pipes. So a barrier goes
// before each instruction that may conflict with an unfinished use by its own pipe.
#pragma once

#include "isa/autosync/journey.h"
#include "isa/autosync/tokens.h"

namespace kiln::isa::autosync {

// Also puts full barriers around the instructions whose accesses are unknown.
void add_barriers(const Graph& graph, std::span<const Journey> journeys, Plan& plan);

}  // namespace kiln::isa::autosync
