#pragma once

#include "tools/run/plan.h"

namespace kiln::run {

struct Write {
  emu::Origin origin;
  emu::Cycle cycle = 0;
};

// Runs the plan, and gives the write whose bytes each GM address ends up with. Runs repeat
// exactly, so a run that goes well need not keep this for every byte.
std::vector<std::optional<Write>> find_last_writes(Plan plan,
                                                   const std::vector<uint64_t>& addresses);

}  // namespace kiln::run
