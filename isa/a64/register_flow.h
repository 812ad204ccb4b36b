// Which registers an A64 instruction reads and writes. Loads and stores are in load_store.h.
#pragma once

#include <cstdint>

namespace kiln::isa {

// A set of registers has a bit for each: X0 to X30, the flags, then V0 to V31.
inline constexpr uint64_t kFlags = uint64_t{1} << 31;
constexpr uint64_t x_bit(uint64_t number) { return number >= 31 ? 0 : uint64_t{1} << number; }
constexpr uint64_t v_bit(uint64_t number) { return uint64_t{1} << (32 + number % 32); }

struct Flow {
  uint64_t reads = 0;
  uint64_t writes = 0;
  bool steers = false;  // what it reads decides where execution goes on
};

Flow flow_of(uint32_t word);

}  // namespace kiln::isa
