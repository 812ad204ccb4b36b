#pragma once

#include "emu/model/task.h"

namespace kiln::emu {

class Chip;

// Checks a launch against its image, loads the image and hands the task to the dispatcher.
TaskId add_task(Chip& chip, Launch launch);

}  // namespace kiln::emu
