// `kiln op --sweep`.
#pragma once

#include "tools/cases/coverage.h"
#include "tools/run/options.h"

namespace kiln::sweep {

struct Summary {
  std::string failures;  // each at its smallest shape, with the command that repeats it
  std::string totals;    // of shapes, tiling keys and lines
  cases::Coverage coverage;
  int exit_status = 0;
};

// `ranges` are like "N=1..4096". Throws InputError, also if the operator refuses every shape.
Summary sweep(const run::RunOptions& options, const std::vector<std::string>& ranges);

}  // namespace kiln::sweep
