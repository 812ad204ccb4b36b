#pragma once

#include "emu/model/task.h"

namespace kiln::emu {

// Throws InputError unless the kernel would receive each argument as the value that it was given
// as. A kernel with no signature takes anything.
void check_arguments(const Launch& launch, const isa::Kernel& kernel);

}  // namespace kiln::emu
