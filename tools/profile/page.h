#pragma once

#include "isa/support/files.h"
#include "tools/profile/summary.h"

namespace kiln::profile {

// One HTML page that needs nothing else. `report` is the run's JSON report, with its profile.
// The caller commits.
void write_page(AtomicFile& file, const std::string& title, const std::string& report,
                const Summary& summary, const Timeline& timeline, const emu::Machine& machine);

}  // namespace kiln::profile
