#pragma once

#include <span>
#include <string_view>

#include "emu/model/command.h"

namespace kiln::emu {

class Chip;

// Fills in the owner of each access and checks its bounds. Throws Fault for an access outside a
// memory, and reports one that only runs past the end of a GM buffer.
void place_accesses(Chip& chip, const Origin& origin, std::string_view what,
                    std::span<Access> accesses, Cycle cycle);

}  // namespace kiln::emu
