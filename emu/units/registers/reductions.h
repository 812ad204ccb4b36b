#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// Writes the lowest lanes of `result`. Without a mask, every lane is on.
void reduce(const MicroOp& op, Register& result, Register source, const Register* mask);

}  // namespace kiln::emu::registers
