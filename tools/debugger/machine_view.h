// The asynchronous side of a core that has started, as rows for a front to show.
#pragma once

#include "tools/debugger/scope.h"

namespace kiln::debugger {

struct Row {
  std::string name;
  std::string text;
  std::vector<Row> details = {};
};
using Rows = std::vector<Row>;

// What each pipe runs, has queued, or is blocked on.
Rows view_pipes(const Scope& scope);
// Event flags and mutexes that have been used.
Rows view_flags(const Scope& scope);
Rows view_cross_core(const Scope& scope);
// Throws InputError without the checker, which keeps track of them.
Rows view_queues(const Scope& scope);
// Dirty and stale lines, and then the totals.
Rows view_data_cache(const Scope& scope);

// "running", "waits for room in mte2"
std::string scalar_status(const emu::CoreState& core);

}  // namespace kiln::debugger
