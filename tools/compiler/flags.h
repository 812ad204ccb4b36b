// What `kiln cc` does with a flag that needs no value of its own. docs/cpp.md has the same lists.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::compiler {

enum class FlagUse : uint8_t {
  both_sides,  // clang honours it, or refuses it by name
  host_only,   // it is about the host's code generation, instrumentation or warnings
  linker,
  no_effect,  // it steers something that Kiln does not have
};

// Throws InputError for a flag that Kiln cannot honour, with the remedy if there is one.
FlagUse use_of_flag(std::string_view flag);

// Whether libkiln or --ascendc stands in for the toolkit's library of this name.
bool is_toolkit_library(std::string_view name);

}  // namespace kiln::compiler
