// Variables as values: those of C++, and in assembly the names of parameters and of `.req`.
// Failures throw InputError.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

// The locals and parameters of the scope's frame, innermost block first. None if it has no frame.
std::vector<linker::Variable> locals_of(const Scope& scope);
Value value_of(const linker::Variable& variable, const Scope& scope);

// A local, a member of `this`, or a global. A kernel's pointer to a GM buffer gives way to that
// buffer, whose type and shape are known.
std::optional<Value> variable_named(std::string_view name, const Scope& scope);

// A reference gives what it refers to, and an object of Ascend C what it holds; see library.h.
Value value_at(const linker::DataType& type, const Storage& storage, const Scope& scope);
Value pointer_to(const linker::DataType& type, uint64_t address);

// The member, with its offset from the start of `type`. It may belong to a base class.
std::optional<linker::DataType::Member> find_member(const linker::DataType& type,
                                                    std::string_view name);
Value member_value(const linker::DataType::Member& member, const Storage& holder,
                   const Scope& scope);
// Of a structure, or of one that is pointed to.
Value member_of(const Value& value, std::string_view name, const Scope& scope);

// Element `index` of an object that is an array, or after a pointer whose `data_type` is set.
Value object_at(const Value& value, uint64_t index, const Scope& scope);

// What numbers of this type are to the NPU. Nothing for a type that is no number.
std::optional<Type> number_type(const linker::DataType& type);

}  // namespace kiln::debugger
