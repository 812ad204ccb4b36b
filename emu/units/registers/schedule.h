// How long a vector function takes. Instructions enter a window in order, and start out of order
// once their sources are ready and a port is free. Conflicts between two accesses in one cycle are
// not modelled, only those within an access.
#pragma once

#include "emu/chip/profile.h"
#include "emu/model/work.h"
#include "emu/units/registers/execute.h"

namespace kiln::emu::registers {

// An entry of the profile's `registers` timing table. Throws InputError if there is none.
Cycle timing_figure(const Profile& chip, const char* name);

FixedWork schedule(const Function& function, const Trace& trace, const Profile& chip);

}  // namespace kiln::emu::registers
