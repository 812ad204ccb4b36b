#pragma once

#include "isa/assembler/program.h"

namespace kiln::linker {

// The bytes of the image. They are laid out here because libelf writes only to files.
std::string write_elf(const isa::Program& program);

}  // namespace kiln::linker
