// --confirm for a plan: runs it again under the schedules of tools/host/proof.h, and compares
// outputs.
#pragma once

#include "tools/run/session.h"

namespace kiln::run {

// Gives each conflict among the findings its proof. `session` has run, and ended with `stop`.
void confirm(Session& session, emu::Stop stop, report::Findings& findings);

}  // namespace kiln::run
