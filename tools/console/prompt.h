#pragma once

#include "tools/debugger/debugger.h"

namespace kiln::debugger {

struct PromptOptions {
  std::vector<std::string> commands = {"run"};  // before the first prompt
  bool batch = false;                           // leave after those
  uint64_t history_bytes = kDefaultHistoryMegabytes << 20;
};

// Debugs the target on stdin and stdout, until `quit` or the end of the input. A terminal gets
// editing, history and completion, and Ctrl-C stops the machine. Gives the exit status of the last
// run that ended, or else 0. The target's machine must not run again afterwards.
int open_console(Target& target, const PromptOptions& options = {});

}  // namespace kiln::debugger
