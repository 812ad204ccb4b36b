// Offers gdb a machine that somebody else owns, such as the host runtime.
#pragma once

#include <memory>

#include "emu/machine/machine.h"
#include "tools/debugger/monitor.h"

namespace kiln::emu {
class Checker;
}

namespace kiln::debugger {

// Make it once the machine has had its first launch, and keep it for as long as the machine is
// used.
class GdbPort {
 public:
  // Says on stderr that it listens on 127.0.0.1, and waits for gdb. `checker` may be null.
  // Throws InputError if the port is taken.
  GdbPort(emu::Machine& machine, emu::Checker* checker, unsigned port, MakeMonitor make_monitor);
  ~GdbPort();

  // In place of Machine::run. If gdb leaves, the machine runs on alone.
  emu::Stop run();
  // Tells gdb how the program ended.
  void announce_exit(int status);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Accepts one connection on 127.0.0.1, after saying on stderr how to make it.
int wait_for_gdb(unsigned port);

}  // namespace kiln::debugger
