#pragma once

#include "emu/units/tile/view.h"

namespace kiln::emu::tile {

// Tells the checker that a Cube operand is read from this L1 buffer, if it belongs to a queue.
void mark_resident(Issue& issue, const View& view);

}  // namespace kiln::emu::tile
