// Follows one value through a scalar unit's registers and stack, an instruction at a time.
#pragma once

#include <array>
#include <set>

#include "emu/checker/context.h"

namespace kiln::emu::checker {

const Effect& effect_at(Context& context, const Origin& origin);

class Trail {
 public:
  // The registers hold the value from now on.
  void add(Registers registers);
  void drop(Registers registers) {
    registers_ &= ~registers;
    copies_ &= ~registers;
  }
  [[nodiscard]] Registers registers() const { return registers_; }
  // Nothing holds it any more, or it has lain unused for so long that it is dead.
  [[nodiscard]] bool ended() const {
    return ((registers_ | copies_) == 0 && local_bytes_.empty()) || instructions_left_ == 0;
  }

  // Before each instruction, and after its access to the stack or globals.
  void step(const Effect& effect);
  void local_access(uint64_t address, uint64_t bytes, bool writes);
  // Whether the running instruction stores the value, or computes with it.
  [[nodiscard]] bool in_use() const { return in_use_; }

 private:
  void load_byte(uint64_t position);
  [[nodiscard]] bool stores_byte(uint64_t position) const;

  Registers registers_ = 0;
  // A structure is copied in wide pieces, of which only some bytes are the value.
  Registers copies_ = 0;
  std::array<uint16_t, 64> copied_bytes_ = {};  // a bit for each byte of those registers
  const Effect* running_ = nullptr;
  uint64_t accessed_ = 0;  // bytes, by the running instruction
  bool in_use_ = false;
  uint64_t instructions_left_ = 0;
  std::set<uint64_t> local_bytes_;
};

}  // namespace kiln::emu::checker
