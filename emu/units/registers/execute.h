// Runs vector functions, and records the lanes and addresses that a run used.
#pragma once

#include <span>

#include "emu/units/registers/byte_set.h"

namespace kiln::emu::registers {

// One bit for each byte of a 32-byte block.
using BlockMask = uint32_t;

// The bytes that a function may see and change.
struct Buffers {
  std::byte* ub = nullptr;
  std::byte* status = nullptr;
  std::span<const BlockMask> writable = {};  // by block; empty allows all of UB
};

struct Trace {
  struct Step {
    // For a load or store, the bytes of its active lanes. Else its mask, or all if data decides.
    ByteSet active;
    uint32_t addresses = 0;  // where its own start in `Trace::addresses`
  };

  std::vector<Step> steps;
  std::vector<uint64_t> addresses;  // of each lane of an indexed access, and of each append

  [[nodiscard]] uint64_t address_of(const MicroOp& op, size_t index, unsigned lane) const;
};

// Lanes outside UB read as zero and are not written: the footprint has ruled on them.
void execute(const Function& function, const Buffers& buffers);

// Runs one operation of the function on a register file.
void perform(const Function& function, const MicroOp& op, std::vector<Register>& file,
             const Buffers& buffers);

// Runs the function, so `buffers` should be a copy.
Trace trace_run(const Function& function, const Buffers& buffers);

// For a function that is not data dependent.
Trace trace_without_data(const Function& function);

}  // namespace kiln::emu::registers
