// A vector function made ready to run many times: a list of SIMD kernels with their operands.
// Masks that leave every lane on are gone, and so is whatever then reaches no store.
#pragma once

#include "emu/units/registers/execute.h"
#include "emu/units/registers/kernels.h"

namespace kiln::emu::registers {

struct Plan {
  // An offset into the register file, or with kInUb set, into UB.
  using Place = uint32_t;
  static constexpr Place kInUb = Place{1} << 31;

  struct Step {
    Kernel kernel = nullptr;  // without one, `out` indexes `others`
    Place out = 0;
    Place a = 0;
    Place b = 0;
    Place c = 0;
  };

  std::vector<Step> steps;
  std::vector<MicroOp> others;
  std::vector<Register> file;  // at the start: the function's registers, then constants
};

// For a function that is not data dependent.
Plan make_plan(const Function& function, const Trace& trace);

void run_plan(const Plan& plan, const Function& function, const Buffers& buffers);

}  // namespace kiln::emu::registers
