// Loads have no mask, so the last one of a row nearly always runs past the data. Only the bytes
// that can reach a store count as read.
#pragma once

#include "emu/units/registers/execute.h"

namespace kiln::emu::registers {

// For each micro-operation, the bytes of its result that a store depends on. For a store, the
// bytes of its source that it writes.
std::vector<ByteSet> live_bytes(const Function& function, const Trace& trace);

}  // namespace kiln::emu::registers
