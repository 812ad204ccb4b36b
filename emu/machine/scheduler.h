// The scheduler gives the whole chip one order of events, the same on every host.
//
// An *agent* is anything that acts: a pipe, a DataCache, a scalar unit, or the dispatcher. Each has
// at most one *wake-up*, the cycle at which it next has something to do. The scheduler takes the
// earliest, moves the clock there, and lets that agent act; ties go by a fixed rule
// (event_queue.h). An agent that is *blocked* has no wake-up, and whoever ends its wait gives it
// one. So nothing is polled, and when no wake-up is left the run has either finished or deadlocked.
//
// Three things keep their own time, without changing any result. Scalar units run ahead of the
// clock (scalar_unit.cpp), and arithmetic runs behind it (emu/memory/executor.h). And a whole core
// runs ahead through events that are *private*: they touch only its own flags and buffers, and it
// waits for no other core. That keeps its state in the host's cache.
#pragma once

#include "emu/machine/machine.h"

namespace kiln::emu {

// As Machine::run.
Stop run_events(Chip& chip, Cycle until);

}  // namespace kiln::emu
