// A pipe starts its commands in order, and a payload takes effect when it completes. Payloads
// complete in order too, unless a seed lets those that the chip does not order overtake.
#pragma once

#include "emu/model/command.h"

namespace kiln::emu {

class Chip;
struct PipeState;

// Completes what is due, starts what can start, and sets the pipe's next wake-up.
void advance_pipe(Chip& chip, CoreId core, Pipe pipe);

// Whether to do so at `cycle` would complete and start only private commands.
bool advances_privately(const PipeState& pipe, Cycle cycle);

// Conflicts with every access.
inline constexpr Access kAnyAccess{{Space::ub, 0, UINT64_MAX}, Access::Mode::update};

// Whether the sync mode holds `access`, by the instruction at `origin`, behind a command of its
// core that has a sequence number below `sequence` and has not completed.
bool awaits_supplied_order(const Chip& chip, const Origin& origin, uint64_t sequence,
                           const Access& access);

// A cross-core set has fired: raises counters if it was the last one missing.
void fire_cross_set(Chip& chip, const CommandPtr& command);

}  // namespace kiln::emu
