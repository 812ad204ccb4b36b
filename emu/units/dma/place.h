// What the parameters of DMA, Cube and Fixpipe operations have in common.
#pragma once

#include <array>

#include "emu/compute/loop.h"
#include "emu/model/command.h"
#include "isa/numbers/numbers.h"
#include "isa/table/special_registers.h"

namespace kiln::emu {

class Issue;

struct Place {
  Space space = Space::gm;
  uint64_t address = 0;
  CoreId owner = kNoCore;  // as in Region

  [[nodiscard]] Place plus(uint64_t bytes) const { return {space, address + bytes, owner}; }
  [[nodiscard]] Region run(uint64_t bytes) const {
    return {.space = space, .base = address, .run = bytes, .owner = owner};
  }
  [[nodiscard]] std::byte* in(const Memories& memories) const;
};

// Innermost first.
using Loops = std::array<Loop, 3>;

// Applies to writes to GM only.
struct Atomic {
  isa::AtomicOp op = isa::AtomicOp::none;
  Type type = Type::none;

  [[nodiscard]] bool active() const { return op != isa::AtomicOp::none; }
};

// The core's sticky atomic mode. Throws Fault if its registers hold no legal one.
Atomic atomic_mode(Issue& issue);

// What CTRL[48] asks of Cube results.
Overflow cube_overflow(Issue& issue);

// The pipe that moves data between two spaces. Throws an `unsupported` Fault if the chip has no
// such path.
Pipe transfer_pipe(const Issue& issue, Space from, Space to);

// Throws an `align` Fault unless the address is a multiple of `alignment`.
void require_aligned(const Place& place, uint64_t alignment);

}  // namespace kiln::emu
