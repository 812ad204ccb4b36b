#pragma once

#include "emu/snapshot/history.h"
#include "tools/report/findings.h"

namespace kiln::debugger {

// A GM buffer that expressions may name.
struct NamedBuffer {
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  Type type = Type::none;
  std::vector<uint64_t> shape = {};
  Layout layout = Layout::nd;
  std::string other_name = {};
};

// What is being debugged. Its machine has had at least one launch.
class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual emu::History::Subject subject() = 0;
  // By default those of the machine, as plain bytes.
  [[nodiscard]] virtual std::vector<NamedBuffer> buffers();
  [[nodiscard]] virtual std::vector<report::Suppression> suppressions() { return {}; }
  // Replaces the machine with a fresh one. By default it throws InputError.
  virtual void restart();
};

}  // namespace kiln::debugger
