// Finds which outputs of a payload depend on some of its inputs, by running it with those varied.
#pragma once

#include <vector>

#include "emu/checker/footprint.h"

namespace kiln::emu::checker {

inline constexpr uint8_t kAllBits = 0xff;

// Bytes of one access, counted from its base. A piece with only some bits is one byte long.
struct Piece {
  size_t access = 0;
  Span span;
  uint8_t bits = kAllBits;
};
using Pieces = std::vector<Piece>;

// In the order of the accesses. Leaves memory as it was.
Pieces probe(Machine& machine, const Command& command, const Pieces& inputs);

// Whether the payload would change any byte. Leaves memory as it was.
bool changes_memory(Machine& machine, const Command& command);

}  // namespace kiln::emu::checker
