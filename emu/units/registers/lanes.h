#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// Runs a micro-operation that touches no memory.
void compute(const Function& function, const MicroOp& op, std::vector<Register>& file);

}  // namespace kiln::emu::registers
