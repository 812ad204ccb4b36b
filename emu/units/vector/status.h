// Where the vector unit's results lie in Space::status. firmware/include/cce/vector_state.h reads
// them at the same offsets.
#pragma once

#include <cstdint>

namespace kiln::emu::vector::status {

inline constexpr uint64_t kCompareMask = 0;
inline constexpr uint64_t kCompareMaskBytes = 16;
inline constexpr uint64_t kSum = 16;
inline constexpr uint64_t kExtreme = 24;           // the value, and its index from bit 32
inline constexpr uint64_t kKeptCount = 32;         // of vreducev2
inline constexpr uint64_t kMergeCounts = 40;       // four of 16 bits
inline constexpr uint64_t kAddressRegisters = 64;  // eight, of eight 16-bit block numbers

}  // namespace kiln::emu::vector::status
