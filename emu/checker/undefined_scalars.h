// Follows undefined values through one scalar unit. Instructions are traced only while such a value
// is there.
#pragma once

#include "emu/checker/source.h"
#include "emu/checker/trail.h"

namespace kiln::emu::checker {

class UndefinedScalars {
 public:
  // The instruction at `origin` has just loaded undefined bytes.
  void loaded(Context& context, const Origin& origin, const Source& source);
  void instruction(Context& context, const Origin& origin, Cycle cycle);
  void local_access(uint64_t address, uint64_t bytes, bool writes) {
    if (tracing_) trail_.local_access(address, bytes, writes);
  }
  void stop(Machine& machine, CoreId core);

  // Set if the running instruction stores, or computes with, an undefined value.
  [[nodiscard]] const Source* operand() const { return trail_.in_use() ? &source_ : nullptr; }

 private:
  bool tracing_ = false;
  Trail trail_;
  Source source_;
};

}  // namespace kiln::emu::checker
