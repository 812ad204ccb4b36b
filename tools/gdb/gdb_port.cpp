#include "tools/gdb/gdb_port.h"

#include <fmt/core.h>

#include "tools/gdb/gdb_server.h"

namespace kiln::debugger {

int wait_for_gdb(unsigned port) {
  return accept_gdb(port, [](unsigned chosen) {
    fmt::print(stderr, "kiln: waiting for gdb-multiarch: target remote 127.0.0.1:{}\n", chosen);
  });
}

struct GdbPort::State {
  State(emu::Machine& machine, emu::Checker* checker, int connection, MakeMonitor make_monitor)
      : target(machine, checker),
        debugger(target),
        server(debugger, connection, connection, make_monitor) {}

  BorrowedTarget target;
  Debugger debugger;
  GdbServer server;
};

GdbPort::GdbPort(emu::Machine& machine, emu::Checker* checker, unsigned port,
                 MakeMonitor make_monitor)
    : state_(std::make_unique<State>(machine, checker, wait_for_gdb(port), make_monitor)) {}

GdbPort::~GdbPort() = default;

emu::Stop GdbPort::run() {
  const emu::Stop stop = state_->server.serve();
  return stop != emu::Stop::paused ? stop : state_->debugger.run_to_end();
}

void GdbPort::announce_exit(int status) { state_->server.announce_exit(status); }

}  // namespace kiln::debugger
