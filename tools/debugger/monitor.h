// How gdb and editors reach the prompt's commands, without knowing the prompt.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kiln::debugger {

class Debugger;

class Monitor {
 public:
  virtual ~Monitor() = default;

  // Reports a mistake and carries on.
  virtual void execute(std::string_view line) = 0;
  // Whether the line starts with the name of a command.
  [[nodiscard]] virtual bool is_command(std::string_view line) const = 0;
  // What the last word of the line could be.
  [[nodiscard]] virtual std::vector<std::string> complete(std::string_view line) = 0;
};

using Output = std::function<void(std::string_view)>;
using MakeMonitor = std::unique_ptr<Monitor> (*)(Debugger& debugger, const Output& output);

}  // namespace kiln::debugger
