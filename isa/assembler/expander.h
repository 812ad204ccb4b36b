#pragma once

#include "isa/assembler/diagnostics.h"

namespace kiln::isa {

// The statements of a file, with macros, repeats, conditions and includes resolved. What is left
// is labels, instructions, and directives for symbols, sections and data. `defines` are NAME or
// NAME=VALUE. Throws InputError only when a limit is passed.
Listing expand(const std::string& text, const std::string& path,
               const std::vector<std::string>& defines,
               const std::vector<std::string>& include_dirs, Diagnostics& diagnostics);

// The directives that this stage consumes.
std::vector<std::string_view> expander_directives();

}  // namespace kiln::isa
