#pragma once

#include "emu/model/command.h"

namespace kiln::emu {

class Issue;

// An AIV has no Fixpipe, so that place holds its queue to the collective engine.
inline constexpr Pipe kCollectivePipe = Pipe::fix;

// Throws Fault unless there is such a device.
unsigned checked_rank(const Issue& issue, uint64_t device);

}  // namespace kiln::emu
