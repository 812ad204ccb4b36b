// In a timing-only run, follows the values that scalar code loads from skipped payloads. It may
// compute with them and store them, but not branch on them or make addresses or operands of them.
#pragma once

#include "emu/machine/turn.h"

namespace kiln::emu {

// Before an instruction, while a register holds such a value. Throws InputError.
void follow_skipped_data(Turn& turn, Slot slot);
// After a load or store of `region`.
void note_skipped_access(Turn& turn, const isa::a64::Instruction& access, Region region);
// After an NPU instruction has written a register.
void note_skipped_result(Turn& turn, unsigned x_register, const Region* loaded_from);

}  // namespace kiln::emu
