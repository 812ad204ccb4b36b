// Why the machine stopped, in words. Every line is ended.
#pragma once

#include "tools/debugger/debugger.h"

namespace kiln::debugger {

// Watchpoints with numbers above zero, findings, notes and a completed command. May be empty.
std::string describe_causes(const Halt& halt, Inspector& look, bool colour = false);

// Which instruction made the access, and its line.
std::string describe_access(const Hit& hit, Inspector& look);
std::string describe_change(const Hit& hit);

// As gdb shows it: the number, a tab and the text.
std::string describe_source_line(const Frame& frame, Inspector& look, bool shows_pc = false);

}  // namespace kiln::debugger
