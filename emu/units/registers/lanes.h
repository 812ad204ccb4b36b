#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// Runs a micro-operation that touches no memory.
void compute(const Function& function, const MicroOp& op, std::vector<Register>& file);

// The result of a constant or a pattern; for an operation within lanes, its scalar in every lane.
Register constant_of(const Function& function, const MicroOp& op);

}  // namespace kiln::emu::registers
