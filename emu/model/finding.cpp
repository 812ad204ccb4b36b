#include "emu/model/finding.h"

namespace kiln {

KILN_NAMES(emu::FindingKind, "race", "stale-read", "lost-write", "false-sharing", "uninit",
           "bounds", "align", "layout", "flag", "queue", "state", "overflow", "deadlock",
           "unsupported", "illegal", "assert", "budget")
KILN_NAMES(emu::Severity, "error", "warning")

}  // namespace kiln

namespace kiln::emu {

bool Gap::closing_closes(const Gap& other) const {
  if (agent != other.agent) return false;
  const bool waits_for_it =
      (other.earlier.pipe == earlier.pipe && other.earlier.tick < later.tick) ||
      earlier.knows[other.earlier.lane] >= other.earlier.tick;
  // A wait on pipe S holds up all that is issued after it.
  const bool holds_it_up = later.pipe == Pipe::s || later.pipe == other.later.pipe
                               ? other.later.tick >= later.tick
                               : other.later.knows[later.lane] >= later.tick;
  return waits_for_it && holds_it_up;
}

}  // namespace kiln::emu
