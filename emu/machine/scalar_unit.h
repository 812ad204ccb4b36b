#pragma once

#include "emu/model/ids.h"

namespace kiln::emu {

class Chip;

// Gives the core's scalar unit a turn, which goes no further than cycle `until`.
void run_scalar_unit(Chip& chip, CoreId core, Cycle until);

}  // namespace kiln::emu
