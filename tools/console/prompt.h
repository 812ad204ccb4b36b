#pragma once

#include "tools/console/console.h"

namespace kiln::debugger {

// From now on Ctrl-C stops the machine, and not the process.
void catch_interrupts(Debugger& debugger);

// Reads commands from stdin until `quit` or its end. A terminal gets editing, history and
// completion.
void run_prompt(Console& console);

}  // namespace kiln::debugger
