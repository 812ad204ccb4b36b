#pragma once

#include "emu/model/finding.h"

namespace kiln::emu {
struct MachineState;
}

namespace kiln::emu::checker {

// For each wait that a deadlock names, adds the instruction that could have ended it.
void add_possible_setters(const MachineState& state, Finding& deadlock);

}  // namespace kiln::emu::checker
