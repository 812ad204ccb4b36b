// Follows one value through a scalar unit's registers and stack, an instruction at a time.
#pragma once

#include <set>

#include "emu/checker/context.h"

namespace kiln::emu::checker {

const Effect& effect_at(Context& context, const Origin& origin);

class Trail {
 public:
  // The registers hold the value from now on.
  void add(Registers registers);
  void drop(Registers registers) { registers_ &= ~registers; }
  [[nodiscard]] Registers registers() const { return registers_; }
  // Nothing holds it any more, or it has lain unused for so long that it is dead.
  [[nodiscard]] bool ended() const {
    return (registers_ == 0 && local_bytes_.empty()) || instructions_left_ == 0;
  }

  // Before each instruction, and after its access to the stack or globals.
  void step(const Effect& effect);
  void local_access(uint64_t address, uint64_t bytes, bool writes);
  // Whether the running instruction stores the value, or computes with it.
  [[nodiscard]] bool in_use() const { return in_use_; }

 private:
  Registers registers_ = 0;
  Registers loading_ = 0;
  bool in_use_ = false;
  uint64_t instructions_left_ = 0;
  std::set<uint64_t> local_bytes_;
};

}  // namespace kiln::emu::checker
