// The bytes that a vector function reads and writes, and the hazards among its own accesses.
#pragma once

#include "emu/model/command.h"
#include "emu/model/finding.h"
#include "emu/units/registers/execute.h"

namespace kiln::emu::registers {

struct Footprint {
  Accesses accesses;
  std::vector<BlockMask> written;  // by block of UB
  std::vector<Finding> findings;
};

// `call` gives findings their core and task. Throws Fault for a lane that matters and lies outside
// UB.
Footprint footprint_of(const Function& function, const Trace& trace, const Origin& call);

}  // namespace kiln::emu::registers
