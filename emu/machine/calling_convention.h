// The state in which a kernel starts.
#pragma once

#include <span>

#include "emu/model/task.h"

namespace kiln::emu {

struct RegisterFile;

// `locals` is the core's Space::local, which is all zeros if `untouched`.
void load_globals(const linker::Image& image, std::byte* locals, bool untouched);

// Sets the argument registers, the stack and the return address, as a caller would.
void pass_arguments(std::span<const Argument> arguments, RegisterFile& registers,
                    std::byte* locals);

}  // namespace kiln::emu
