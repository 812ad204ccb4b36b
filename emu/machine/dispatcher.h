// Hands the blocks of ready tasks to free cores, oldest task and lowest core first.
#pragma once

#include "emu/model/task.h"

namespace kiln::emu {

class Chip;

// The task starts once those that it follows have ended.
void admit_task(Chip& chip, const Task& task);

void dispatch(Chip& chip);

// The core has returned from its kernel, and its pipes are empty.
void end_block(Chip& chip, CoreId core);

}  // namespace kiln::emu
