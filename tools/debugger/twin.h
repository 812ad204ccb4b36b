// Finds variables that the optimiser has let go, in a second run of the kernel built with -O0.
//
// Both builds issue the same commands in the same order, so the number that a core has issued and
// its source line place it in either. If the twin is at that line several times between two
// commands, it answers only when the variable is the same each time. It tells where a tensor is;
// the elements are always those of the real run.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

class Twin {
 public:
  // Null if the target cannot be built again.
  static std::unique_ptr<Twin> of(Target& target);
  explicit Twin(std::unique_ptr<Target> target);

  // Of the real run's scope. Nothing if it cannot be told.
  std::optional<Value> variable(std::string_view name, const Scope& real);

 private:
  struct Start {
    CoreId core;
    uint64_t commands;
    emu::Moment moment;
  };

  bool go_past_commands(CoreId core, uint64_t commands);

  std::unique_ptr<Target> target_;
  Debugger debugger_;
  std::optional<Start> start_;  // where go_past_commands last went
};

}  // namespace kiln::debugger
