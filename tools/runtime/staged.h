#pragma once

#include "emu/model/task.h"

namespace kiln::runtime {

// The kernel that this thread last called from the host, with its arguments. Used only inside
// Process::call. Throws InputError if there is none.
emu::Launch take_staged_launch();

}  // namespace kiln::runtime
