// How long a vector function takes. Instructions are dispatched in order, each when it has a place
// in the queue and a physical register for its result. They start out of order, once their sources
// are ready and a port is free.
#pragma once

#include "emu/chip/profile.h"
#include "emu/model/work.h"
#include "emu/units/registers/execute.h"

namespace kiln::emu::registers {

// An entry of the profile's `registers` timing table. Throws InputError if there is none.
double timing_amount(const Profile& chip, const char* name);
// The same, as a whole number.
Cycle timing_figure(const Profile& chip, const char* name);

FixedWork schedule(const Function& function, const Trace& trace, const Profile& chip);

}  // namespace kiln::emu::registers
