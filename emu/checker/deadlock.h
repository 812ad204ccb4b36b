#pragma once

#include "emu/model/finding.h"

namespace kiln::emu {
struct CoreState;
struct MachineState;
}  // namespace kiln::emu

namespace kiln::emu::checker {

// For each wait that a deadlock names, adds the instruction that could have ended it.
void add_possible_setters(const MachineState& state, Finding& deadlock);

// If a wait of this core lacks its set, makes that set the fix and gives true. `first_command` is
// the first that the core's block has issued.
bool suggest_missing_set(const CoreState& core, const Origin& first_command, Finding& deadlock);

}  // namespace kiln::emu::checker
