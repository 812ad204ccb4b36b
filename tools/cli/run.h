#pragma once

#include "tools/run/plan.h"

namespace kiln::cli {

// Runs it, prints what comes of it, writes its files, and gives the exit status.
int run_plan(run::Plan plan, const run::RunOptions& options);

}  // namespace kiln::cli
