// Text with values in it. Failures throw InputError.
#pragma once

#include "tools/debugger/scope.h"

namespace kiln::debugger {

// gdb's `printf`: "FORMAT", EXPRESSION, ...
std::string format_printf(std::string_view arguments, const Scope& scope);
// Finds the mistakes that need no machine.
void check_printf(std::string_view arguments, const Scope& scope);

// An editor's log message, which has expressions in braces.
std::string format_message(std::string_view message, const Scope& scope);

// With C's escapes, such as \n, replaced.
std::string unescaped_text(std::string_view text);

}  // namespace kiln::debugger
