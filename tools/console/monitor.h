#pragma once

#include "tools/debugger/monitor.h"

namespace kiln::debugger {

// The prompt's commands, for a front that starts and ends the run itself.
std::unique_ptr<Monitor> make_monitor(Debugger& debugger, const Output& output);

}  // namespace kiln::debugger
