#pragma once

#include <vector>

#include "emu/model/command.h"

namespace kiln::emu::registers {

// Turns bytes of one memory, given in ascending order, into few accesses: neighbours join, and
// equal runs at equal distances become one strided region.
class RunMerger {
 public:
  RunMerger(Accesses& accesses, Space space, Access::Mode mode, Type type = Type::none)
      : accesses_(accesses), first_(accesses.size()), space_(space), mode_(mode), type_(type) {}

  void add(uint64_t address, uint64_t bytes);
  // Adds address + i for each bit i that is set.
  void add_bits(uint64_t address, uint32_t bits);
  void finish();

 private:
  Accesses& accesses_;
  size_t first_;
  Space space_;
  Access::Mode mode_;
  Type type_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

}  // namespace kiln::emu::registers
