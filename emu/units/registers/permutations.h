// The fixed ways in which instructions move lanes about.
#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// The variant of Kind::permute. Each has a lower and an upper half, which `scalar` picks.
enum class Weave : uint8_t { interleave, deinterleave, pack, unpack, broadcast };

// For each byte of a result, the byte of a then b that it takes.
using Permutation = std::array<uint16_t, kRegisterBytes>;
inline constexpr uint16_t kZeroByte = 2 * kRegisterBytes;  // in a Permutation

const Permutation& permutation_of(const MicroOp& op);

}  // namespace kiln::emu::registers
