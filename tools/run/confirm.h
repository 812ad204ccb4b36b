// --confirm: shows that a conflict matters, by a legal schedule with another result. It makes one
// of the two accesses very slow, or lets lines leave the DataCache at once, and compares outputs.
#pragma once

#include "tools/run/session.h"

namespace kiln::run {

// Gives each conflict among the findings its proof. `session` has run, and ended with `stop`.
void confirm(Session& session, emu::Stop stop, report::Findings& findings);

}  // namespace kiln::run
