// Values as trees: a structure has members, a queue buffers, a matrix rows and a row elements.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

struct Child {
  std::string name;  // of a variable or a member, or "[3]"
  std::optional<Value> value = {};
  std::string error = {};  // why there is no value, such as "optimised out"
};

// None of these throws for what cannot be read.
uint64_t child_count(const Value& value);
// Whether the children are "[0]", "[1]" and so on.
bool has_numbered_children(const Value& value);
Child child_of(const Value& value, uint64_t index, const Scope& scope);

enum class VariableGroup : uint8_t { locals, parameters, buffers, tiles };
std::vector<Child> variables_in(VariableGroup group, const Scope& scope);

// As C++ would write it, or like "f16 32x64 nz" for elements.
std::string type_name(const Value& value);
std::string type_name(const linker::DataType& type);

// What to know before trusting the value: that a queued command has yet to write it, that the
// core's DataCache holds something else, or that it comes from the twin.
std::vector<std::string> cautions_about(const Value& value, const Scope& scope);

}  // namespace kiln::debugger
