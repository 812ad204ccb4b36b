#pragma once

#include "isa/support/files.h"
#include "tools/profile/timeline.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::profile {

// Chrome's trace event format, which Perfetto opens: a process for each core with a thread for
// each pipe, and one more process for each device's tasks. The caller commits.
void write_trace(AtomicFile& file, const Timeline& timeline, emu::Machine& machine);

}  // namespace kiln::profile
