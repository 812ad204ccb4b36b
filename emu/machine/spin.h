// Endless loops and polling. Now and then a core notes its registers and memory at one
// instruction. If it gets there again with both unchanged, but for counts that decide nothing, it
// is spinning, and only another core or a pipe can free it. When every core spins or is blocked,
// and nothing has changed for a while, the run is deadlocked.
#pragma once

#include <span>

#include "emu/machine/state.h"

namespace kiln::emu {

class Chip;
class Program;

inline bool is_spinning(const CoreState& core) { return core.spin.first_match != kNever; }

// Whether a completed payload is just the loop's own read of what it polls.
bool is_part_of_polling(const CoreState& core, const Command& command);

// Copies `bytes` to `memory`, and keeps the core's fingerprint of its memory up to date.
void store_fingerprinted(CoreState& core, uint64_t address, std::byte* memory,
                         std::span<const std::byte> bytes);

void arm_probe(CoreState& core);
// The core is at the probed instruction again.
void visit_probe(CoreState& core);
// Before each instruction, while the probe has counters.
void follow_counters(CoreState& core, const Program& program);

bool everything_is_stuck(const Chip& chip);

}  // namespace kiln::emu
