// Expressions: C's operators over variables, registers, memory, buffers and tiles.
// Failures throw InputError.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

Value evaluate(std::string_view text, const Scope& scope);
// Also allows `PLACE = VALUE`.
Value evaluate_or_assign(std::string_view text, const Scope& scope);
// Expressions with commas between them.
std::vector<Value> evaluate_list(std::string_view text, const Scope& scope);

// Looks for mistakes of syntax and for names that are unknown everywhere, without reading the
// machine. It takes a list too.
void check_expression(std::string_view text, const Scope& scope);

}  // namespace kiln::debugger
