#pragma once

#include "emu/model/finding.h"

namespace kiln::emu {
struct MachineState;
}

namespace kiln::emu::checker {

// For each wait that a deadlock names, adds the instruction that could have ended it.
void add_possible_setters(const MachineState& state, Finding& deadlock);

// If the first wait lacks the set that should come before its loop, makes that set the fix.
// `first_command` is the first that the waiting core's block has issued.
void suggest_priming(const MachineState& state, const Origin& first_command, Finding& deadlock);

}  // namespace kiln::emu::checker
