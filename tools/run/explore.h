// --explore: one plan under many perturbed schedules.
#pragma once

#include "tools/run/session.h"

namespace kiln::run {

struct Exploration {
  std::vector<report::Outcome> outcomes;
  std::vector<report::ResolvedFinding> findings;  // of all schedules, each once

  // Adds all this to the result of one of the schedules.
  void merge_into(report::Result& result) const;
};

// Does nothing without --explore. Otherwise it leaves the plan with the seed of the first schedule
// that has the gravest status. Seeds count up from --seed, or from 1.
// Replay commands are for `kiln run`.
Exploration explore(Plan& plan, const RunOptions& options);

}  // namespace kiln::run
