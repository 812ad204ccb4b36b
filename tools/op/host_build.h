// From an operator's op_host/ to a program for this machine, with firmware/runtime/operator as its
// main part.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/op/project.h"

namespace kiln::op {

// Whose sources may supply a function that the operator's own lack.
enum class Chips : uint8_t { this_one, all };

// Cached. The warnings are the errors of the sources that the program goes without. A function
// that no source defines fails only if it is called. Throws InputError with clang's messages.
compiler::Product build_host_program(Project& project, Chips chips, size_t threads);

}  // namespace kiln::op
