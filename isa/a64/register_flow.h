// Which registers an A64 instruction reads and writes.
#pragma once

#include "isa/a64/instruction.h"

namespace kiln::isa {

// A set of registers has a bit for each: X0 to X30, the flags, then V0 to V31. SP has none.
inline constexpr uint64_t kFlags = uint64_t{1} << 31;
constexpr uint64_t x_bit(uint64_t number) { return number >= 31 ? 0 : uint64_t{1} << number; }
constexpr uint64_t v_bit(uint64_t number) { return number >= 32 ? 0 : uint64_t{1} << 32 << number; }

struct Flow {
  uint64_t reads = 0;      // as values; for a store, the data
  uint64_t writes = 0;     // for a load, the data
  uint64_t addresses = 0;  // a base and an index
  uint64_t stepped = 0;    // a base that the access moves on
  bool steers = false;     // what it reads decides where execution goes on
};

// A call's write of the link register is left out.
Flow flow_of(const a64::Instruction& instruction);

}  // namespace kiln::isa
