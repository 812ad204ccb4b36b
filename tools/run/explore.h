// --explore: one plan under many perturbed schedules.
#pragma once

#include "tools/run/session.h"

namespace kiln::run {

struct Exploration {
  uint64_t worst_seed = 0;  // the first with the gravest status
  std::vector<report::Outcome> outcomes;
  std::vector<report::ResolvedFinding> findings;  // of all schedules, each once

  // Adds all this to the result of one of the schedules.
  void merge_into(report::Result& result) const;
};

// Seeds count up from --seed, or from 1. Replay commands are for `kiln run`.
Exploration explore(const Plan& plan, const RunOptions& options);

}  // namespace kiln::run
