// Findings for a run that cannot finish.
#pragma once

#include <string>

#include "emu/model/command.h"

namespace kiln::emu {

class Chip;
struct CorePosition;
struct MachineState;
struct Profile;

// Nothing is left to happen, or all that is left is polling.
void abort_deadlocked(Chip& chip);
// Blames the lowest busy core from `first` on.
void abort_over_budget(Chip& chip, CoreId first = 0);

std::vector<CorePosition> positions_of(const Chip& chip);

// What the command at the head of a blocked pipe waits for: "waits for flag mte2>v id 0 (...)".
std::string describe_wait(const MachineState& state, const Command& command);

}  // namespace kiln::emu
