// The numbers and the names of types that an expression may have.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

// As C writes it, suffixes included. Throws InputError.
Value parse_number(std::string_view word);

// By C's name or by Kiln's: `half` or `f16`.
std::optional<Type> type_named(std::string_view name);
// Without `const`, `__gm__` and the like in front.
std::string_view without_qualifiers(std::string_view type);

}  // namespace kiln::debugger
