// `kiln fix`: applies the edits of a kernel's findings to a copy of its source, and runs the copy,
// until nothing is left that an edit can mend.
#pragma once

#include "tools/report/result.h"
#include "tools/run/plan.h"

namespace kiln::fix {

struct Repair {
  std::string diff;       // unified; empty if nothing was changed
  size_t fixes = 0;       // findings whose edits are in it
  report::Result result;  // of the kernel with the diff applied
  std::string left;       // the findings and mismatches of that result, as text
};

// The user's files stay as they are. Throws InputError.
Repair repair(const run::RunOptions& options, const run::Planner& planner);

}  // namespace kiln::fix
