// Documented limits of transfers that the operands' own ranges do not express.
#pragma once

#include <span>

#include "emu/units/dma/to_nz.h"

namespace kiln::emu {

// The bursts of one transfer land in no defined order. Where they overlap, this warns, and puts the
// shared bytes in doubt. `run` is the first burst.
void check_own_overlap(Issue& issue, Payload& payload, const Region& run,
                       std::span<const Loop> loops);

// Faults on a count that does not fit its field, and warns of one beyond the documented range.
void check_ranges(Issue& issue, const ToNz& request);

}  // namespace kiln::emu
