// C++ variables as values of expressions. Failures throw InputError.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

// The locals and parameters of a frame of Inspector::frames.
std::vector<linker::Variable> locals_of(Inspector& look, CoreId core, size_t frame);

// A local, a member of `this`, or a global. Frames of Kiln's own headers are passed over unless
// they are chosen by a number above 0. A pointer parameter gives way to the buffer of its name,
// whose type and shape are known.
std::optional<Value> variable_named(std::string_view name, Debugger& debugger, CoreId core,
                                    size_t frame);

// A reference gives what it refers to, and a tensor of Ascend C its elements.
Value value_at(const linker::DataType& type, const Storage& storage, Inspector& look, CoreId core);

// Of a structure, or of one that is pointed to.
Value member_of(const Value& value, std::string_view name, Inspector& look, CoreId core);

// Element `index` of a pointer or an array whose `data_type` is set.
Value element_of(const Value& value, uint64_t index, Inspector& look, CoreId core);

// Never throws: what cannot be read shows as <the reason>.
std::string format_object(const linker::DataType& type, const Storage& storage, Inspector& look,
                          CoreId core, char letter, uint64_t max_elements);

}  // namespace kiln::debugger
