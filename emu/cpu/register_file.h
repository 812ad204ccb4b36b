// The registers of a core or of a SIMT thread, as plain data.
#pragma once

#include <array>
#include <cstdint>

#include "emu/cpu/registers.h"

namespace kiln::emu {

struct RegisterFile {
  using Vector = std::array<uint64_t, 2>;

  // Indexed as a decoded instruction does: SP follows X30, then a zero, then a place for results
  // that are dropped. The V registers have their zero too.
  std::array<uint64_t, 34> x = {};
  uint32_t nzcv = 0;  // in the low four bits
  uint32_t fpsr = 0;
  uint32_t fpcr = 0;
  std::array<Vector, 33> v = {};

  // By the numbers in `reg`. The PC is not kept here.
  [[nodiscard]] uint64_t read(unsigned index) const;
  void write(unsigned index, uint64_t value);
};

}  // namespace kiln::emu
