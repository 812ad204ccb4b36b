// A timing-only run skips payloads, and remembers which bytes therefore hold the wrong values.
#pragma once

#include "emu/memory/range_set.h"
#include "emu/model/command.h"

namespace kiln::emu {

class Chip;

// Every memory gets its own stretch of numbers in the one RangeSet.
constexpr uint64_t skipped_key(const Region& region) {
  if (region.space == Space::gm) return region.base;
  return uint64_t{1} << 63 | uint64_t{region.owner} << 40 | index_of(region.space) << 32 |
         region.base;
}

void note_skipped(RangeSet& skipped, const Payload& payload);

// Both throw InputError. `use` says what the run needs the data for.
void refuse_if_skipped(const Chip& chip, const Command& command);
[[noreturn]] void refuse_timing_only(const Chip& chip, const Origin& origin, std::string_view use);

}  // namespace kiln::emu
