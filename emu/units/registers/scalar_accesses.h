// Scalar loads and stores of UB within a vector function. On the chip they are part of its work on
// pipe V. Kiln makes them while it records, when nothing that the function stores has reached UB.
#pragma once

#include <span>

#include "emu/units/registers/recording.h"

namespace kiln::emu::registers {

// After a barrier from vector to scalar accesses, works out what the function has stored so far.
void note_barrier(Issue& issue);

// Gives a scalar load what the function has stored, or false if it has stored none of those bytes.
// Throws Fault if the access needs more than constants.
bool forward_store(const Recording& recording, uint64_t address, std::span<std::byte> bytes,
                   bool stores);

}  // namespace kiln::emu::registers
