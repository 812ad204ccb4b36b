// Exact questions about regions, answered without walking their runs where the shapes allow.
#pragma once

#include "emu/model/observer.h"
#include "emu/model/region.h"

namespace kiln::emu::checker {

// One bit for each byte of a 64-byte line.
using ByteMask = uint64_t;
inline constexpr ByteMask kWholeLine = UINT64_MAX;

struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;
};

constexpr uint64_t line_of(uint64_t address) { return address & ~(kLineBytes - 1); }

inline bool is_line(const Region& region) {
  return region.run == kLineBytes && region.base % kLineBytes == 0 && region.contiguous();
}

inline Region line_region(const Region& memory, uint64_t line) {
  return {.space = memory.space, .base = line, .run = kLineBytes, .owner = memory.owner};
}

ByteMask mask_in_line(const Region& region, uint64_t line);
Span span_of(uint64_t line, ByteMask mask);

// As overlap(), for two regions of one memory.
bool meet(const Region& a, const Region& b);

// True only if every byte of `inner` is in `outer`; may be false for an unusual pair.
bool covers(const Region& outer, const Region& inner);

// From the first byte that two regions share to the last.
Span shared_span(const Region& a, const Region& b);

}  // namespace kiln::emu::checker
