#pragma once

#include "tools/profile/timeline.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::profile {

// A row for each core that ran, under the column names of the vendor's PipeUtilization.csv.
std::string pipe_utilization_csv(const Timeline& timeline, const emu::Machine& machine);

}  // namespace kiln::profile
