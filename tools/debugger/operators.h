// What the operators of expressions do to values. Failures throw InputError.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

bool is_true(const Value& value);
Value converted(const Value& value, Type type);

// C's operators on two values, but for && and ||, and gdb's @.
Value apply(std::string_view operation, const Value& left, const Value& right);

// A single index counts elements as they are stored, as it does in a kernel, or chooses the buffer
// of a tile or a queue. Several, or a slice, go by dimension.
Value subscripted(const Value& value, std::span<const Subscript> subscripts, const Scope& scope);

Value dereferenced(const Value& value, const Scope& scope);
Value address_of(const Value& value);
// By default in the layout that is usual in its memory.
Value as_matrix(const Value& value, int64_t rows, int64_t columns, std::optional<Layout> layout,
                const Scope& scope);

// Gives what was stored.
Value assign(const Value& place, const Value& source, const Scope& scope);

}  // namespace kiln::debugger
