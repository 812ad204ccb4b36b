// The Debug Adapter Protocol, for editors.
#pragma once

#include "tools/debugger/monitor.h"
#include "tools/debugger/target.h"

namespace kiln::dap {

struct Setup {
  // Makes what a launch request names, from words such as `kiln run` takes. Throws InputError.
  std::function<std::unique_ptr<debugger::Target>(const std::vector<std::string>&)> launch;
  debugger::MakeMonitor make_monitor = nullptr;
  uint64_t history_bytes = 0;
};

// Serves one editor on stdin and stdout, until it disconnects. Throws InputError if what arrives is
// not this protocol.
void serve(const Setup& setup);

}  // namespace kiln::dap
