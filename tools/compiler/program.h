// Whole programs: host objects with their kernels' images inside, linked against libkiln.
#pragma once

#include "tools/compiler/command.h"

namespace kiln::compiler {

// Writes the command's output: an image, objects, a library or a program. Gives the warnings, and
// throws InputError with the errors.
std::string run_command(Command command);

}  // namespace kiln::compiler
