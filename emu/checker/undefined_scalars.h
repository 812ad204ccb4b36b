// Follows undefined values through one scalar unit's registers and stack. Instructions are traced
// only while such a value is there.
#pragma once

#include <set>

#include "emu/checker/undefined_data.h"

namespace kiln::emu::checker {

class UndefinedScalars {
 public:
  // The instruction at `origin` has just loaded undefined bytes.
  void loaded(Context& context, const Origin& origin, const Source& source);
  void instruction(Context& context, const Origin& origin, Cycle cycle);
  void local_access(uint64_t address, uint64_t bytes, bool writes);
  void stop(Machine& machine, CoreId core);

  // Set if the running instruction stores, or computes with, an undefined value.
  [[nodiscard]] const Source* operand() const { return uses_undefined_ ? &source_ : nullptr; }

 private:
  bool tracing_ = false;
  bool uses_undefined_ = false;
  Registers undefined_ = 0;
  Registers loading_ = 0;
  std::set<uint64_t> local_bytes_;
  uint64_t instructions_left_ = 0;
  Source source_;
};

}  // namespace kiln::emu::checker
