// Makes breakpoints, for Debugger::add. Failures throw InputError.
#pragma once

#include "tools/debugger/locations.h"
#include "tools/debugger/value.h"

namespace kiln::debugger {

Breakpoint breakpoint_at(const Location& location, const Scope& scope);

// On the bytes of the value, or on the register that holds it. `text` is what to call it.
Breakpoint watchpoint_on(const Value& value, std::string_view text, Breakpoint::Kind kind,
                         const Scope& scope);

// An empty condition removes it. It is judged in the frame and on the core of each hit.
void set_condition(Breakpoint& breakpoint, std::string_view text, const Scope& scope);

// Makes a hit print what `format` gives for the text, and not stop.
void set_log(Breakpoint& breakpoint, std::string (*format)(std::string_view, const Scope&),
             std::string_view text, const Scope& scope);

// "Breakpoint", "Read watchpoint" and so on.
std::string_view title_of(const Breakpoint& breakpoint);

}  // namespace kiln::debugger
