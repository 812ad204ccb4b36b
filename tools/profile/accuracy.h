// How far the timing model was from silicon, for kernels like the one that was profiled.
#pragma once

#include "tools/profile/summary.h"

namespace kiln::profile {

// Fills in `kernel_kind` and `accuracy`, once the summary knows what bounds the run.
void state_accuracy(Summary& summary, const Timeline& timeline, const emu::Machine& machine);

}  // namespace kiln::profile
