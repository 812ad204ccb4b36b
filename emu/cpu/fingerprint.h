// A fingerprint is a sum over what stores have changed, which comes back to a value when the bytes
// do.
#pragma once

#include <span>

#include "emu/cpu/transfer.h"

namespace kiln::emu::cpu {

[[gnu::always_inline]] inline uint64_t fingerprint_of_word(uint64_t index, const std::byte* word) {
  const __uint128_t mixed =
      __uint128_t{read_as<uint64_t>(word) + index * 0xd1342543de82ef95} * 0x9e3779b97f4a7c15;
  const uint64_t folded = static_cast<uint64_t>(mixed >> 64) ^ static_cast<uint64_t>(mixed);
  return folded * (folded >> 32 | 1);
}

// What the aligned words that hold some bytes add to it. `memory` is where the host has `address`,
// and the two are aligned alike.
[[gnu::always_inline]] inline uint64_t fingerprint_of(uint64_t address, const std::byte* memory,
                                                      uint64_t bytes) {
  const uint64_t before = address % 8;
  uint64_t sum = fingerprint_of_word(address / 8, memory - before);
#pragma GCC unroll 1
  for (uint64_t at = 8; at < before + bytes; at += 8) {
    sum += fingerprint_of_word((address + at) / 8, memory - before + at);
  }
  return sum;
}

// Copies `bytes`, of which there must be some, to `memory`.
inline void store_fingerprinted(uint64_t& fingerprint, uint64_t address, std::byte* memory,
                                std::span<const std::byte> bytes) {
  fingerprint -= fingerprint_of(address, memory, bytes.size());
  std::memcpy(memory, bytes.data(), bytes.size());
  fingerprint += fingerprint_of(address, memory, bytes.size());
}

}  // namespace kiln::emu::cpu
