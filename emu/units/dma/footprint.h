// Shared by the implementations of DMA, Cube and Fixpipe operations.
#pragma once

#include <span>

#include "emu/units/dma/place.h"

namespace kiln::emu {

// One instruction may move this much, with every burst counted as at least a block. Far above any
// buffer, it keeps a loop that rewrites one place from running for hours.
inline constexpr uint64_t kMaxTransferBytes = uint64_t{1} << 30;

// The general forms of the two below. Most transfers are one burst, which those deal with in line.
uint64_t total_bytes_of_walk(uint64_t burst_bytes, std::span<const Loop> loops);
void add_walk_accesses(Payload& payload, const Region& run, std::span<const Loop> loops,
                       Access::Mode mode, const Format& format);

[[gnu::always_inline]] inline bool is_one_burst(uint64_t bytes, std::span<const Loop> loops) {
  bool one = bytes - 1 < kMaxTransferBytes;
  for (const Loop& loop : loops) one = one && loop.count == 1;
  return one;
}

// The bytes in all bursts. Throws Fault past kMaxTransferBytes.
inline uint64_t total_bytes(uint64_t burst_bytes, std::span<const Loop> loops) {
  return is_one_burst(burst_bytes, loops) ? burst_bytes : total_bytes_of_walk(burst_bytes, loops);
}

// Adds the accesses of a run that the loops repeat, by their dst_step if the mode writes and else
// by their src_step. A step may be negative.
inline void add_accesses(Payload& payload, const Region& run, std::span<const Loop> loops,
                         Access::Mode mode, const Format& format) {
  payload.accesses.reserve(2);  // a source and a destination
  if (!is_one_burst(run.run, loops)) return add_walk_accesses(payload, run, loops, mode, format);
  payload.accesses.push_back({run, mode, format});
}

// What a DMA needs of an address: any in GM, a block in UB and L1, a fractal in L0A and L0B.
void require_aligned(const Place& place);
// The same for every burst of a walk.
void require_aligned(const Place& place, std::span<const Loop> loops, uint64_t Loop::* step);

// The tag of fractals whose columns are `pitch` bytes apart; 0 if there is only one column.
Format fractal_format(Type type, uint64_t pitch);

// Calls visit(dst, src) with the start of each burst.
template <class Visit>
void for_each_burst(std::byte* dst, const std::byte* src, const Loops& loops, Visit visit) {
  const auto offset = [&](uint64_t Loop::* step, uint64_t i, uint64_t j, uint64_t k) {
    return static_cast<int64_t>(i * (loops[0].*step) + j * (loops[1].*step) + k * (loops[2].*step));
  };
  for (uint64_t k = 0; k < loops[2].count; ++k) {
    for (uint64_t j = 0; j < loops[1].count; ++j) {
      for (uint64_t i = 0; i < loops[0].count; ++i) {
        visit(dst + offset(&Loop::dst_step, i, j, k), src + offset(&Loop::src_step, i, j, k));
      }
    }
  }
}

// Repeats the bits of one element over the bytes.
void fill_bytes(std::byte* dst, uint64_t bytes, Type type, uint64_t value);

// A plain copy, or with an active mode the sum, maximum or minimum of both sides.
void store_bytes(std::byte* dst, const std::byte* src, uint64_t bytes, const Atomic& atomic);

// The mode as it applies to a write to `space`.
constexpr Atomic atomic_for(Space space, const Atomic& mode) {
  return space == Space::gm ? mode : Atomic{};
}

}  // namespace kiln::emu
