#include "emu/machine/skipped_data.h"

#include <fmt/core.h>

#include "emu/machine/chip.h"
#include "isa/support/error.h"
#include "linker/source_map.h"

namespace kiln::emu {

void note_skipped(RangeSet& skipped, const Payload& payload) {
  for (const Access& access : payload.accesses) {
    const Region& region = access.region;
    // Scalar code reaches no other memory.
    const bool visible = region.space == Space::gm || region.space == Space::ub ||
                         region.space == Space::status || region.space == Space::ssbuf;
    if (!access.writes() || region.empty() || !visible) continue;
    const uint64_t begin = skipped_key(region);
    skipped.add(begin, begin + (region.end() - region.base));
  }
}

void refuse_if_skipped(const Chip& chip, const Command& command) {
  // A vector or SIMT function may take addresses from anywhere in UB.
  const uint64_t ub = skipped_key({.space = Space::ub, .owner = command.origin.core});
  if (command.origin.pipe == Pipe::v && command.payload()->accesses.empty() &&
      chip.state.skipped.touches(ub, ub + chip.profile->size_of(Space::ub))) {
    refuse_timing_only(chip, command.origin, "what this function accesses");
  }
  for (const Access& access : command.payload()->accesses) {
    const Region& region = access.region;
    if (!access.reads() || region.empty()) continue;
    const uint64_t begin = skipped_key(region);
    if (chip.state.skipped.touches(begin, begin + (region.end() - region.base))) {
      refuse_timing_only(chip, command.origin, fmt::format("what {} accesses", command.mnemonic));
    }
  }
}

void refuse_timing_only(const Chip& chip, const Origin& origin, std::string_view use) {
  const linker::ImagePtr& image = chip.tasks[origin.task].launch.image;
  const linker::SourceMap sources(image);
  const auto& frames = sources.frames(origin.pc);
  const std::string place = frames.empty()
                                ? fmt::format("{} at {:#x}", image->path, origin.pc)
                                : fmt::format("{}:{}", frames.back().file, frames.back().line);
  throw PlacedError(fmt::format(
      "{}: error: on {}, {} depends on payload data, which --timing-only does not compute; run "
      "without --timing-only",
      place, chip.profile->core_name(origin.core), use));
}

}  // namespace kiln::emu
