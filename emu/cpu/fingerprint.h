// A fingerprint is a sum over what stores have changed, which comes back to a value when the bytes
// do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::emu::cpu {

// Copies `bytes` to `memory`, which is where the host has `address`. The two are aligned alike.
void store_fingerprinted(uint64_t& fingerprint, uint64_t address, std::byte* memory,
                         std::span<const std::byte> bytes);

}  // namespace kiln::emu::cpu
