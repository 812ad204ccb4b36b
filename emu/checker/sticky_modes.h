// The `state` rules of one core: modes that outlive a kernel. The vendor's start-up code resets
// most of them, so to leave one is a warning until a later kernel does run with it.
#pragma once

#include <array>

#include "emu/model/command.h"
#include "emu/model/finding.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::emu::checker {

class StickyModes {
 public:
  void begin_block(const Machine& machine, CoreId core);
  void write(const Origin& origin, uint8_t special) {
    writers_[special] = origin;
    written_ |= uint64_t{1} << special;
  }
  void name_overflow_mode(const Origin& origin) {
    overflow_setter_ = origin;
    ++overflow_settings_;
  }
  void payload(Machine& machine, const Command& command) {
    if (!left_.empty()) check_inherited(machine, command);
  }
  void end_block(Machine& machine, const Origin& exit, Cycle cycle);

 private:
  struct Left {
    size_t mode = 0;  // its row in the table
    Finding finding;
  };

  void check_inherited(Machine& machine, const Command& command);
  void check_control(Machine& machine, const Origin& exit, Cycle cycle) const;

  uint64_t written_ = 0;  // a bit for each special register, in this block
  std::array<Origin, 64> writers_ = {};
  uint64_t control_at_start_ = 0;
  Origin overflow_setter_;
  unsigned overflow_settings_ = 0;  // in this block
  std::vector<Left> left_;          // by earlier blocks
};

}  // namespace kiln::emu::checker
