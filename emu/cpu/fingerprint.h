// A sum over what stores have changed, which comes back to a value when the bytes do.
#pragma once

#include "emu/cpu/transfer.h"

namespace kiln::emu::cpu {

// Of the aligned words that hold the bytes. `memory` is where the host has `address`, and the two
// are aligned alike.
inline uint64_t fingerprint_of(uint64_t address, const std::byte* memory, uint64_t bytes) {
  const std::byte* word = memory - address % 8;
  uint64_t sum = 0;
  for (uint64_t index = address / 8; index * 8 < address + bytes; ++index, word += 8) {
    sum += scramble(read_as<uint64_t>(word) + index * 0xd1342543de82ef95);
  }
  return sum;
}

}  // namespace kiln::emu::cpu
