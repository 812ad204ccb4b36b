#pragma once

#include "emu/checker/context.h"
#include "emu/model/finding.h"

namespace kiln::emu::checker {

// An assembly kernel that makes a call without saving x30 returns to just after that call, for
// ever. If the run is ending for that reason, says so in `ending`.
void explain_lost_return(Context& context, Finding& ending);

}  // namespace kiln::emu::checker
