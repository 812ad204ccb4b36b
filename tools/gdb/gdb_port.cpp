#include "tools/gdb/gdb_port.h"

#include "tools/gdb/gdb_server.h"

namespace kiln::debugger {
namespace {

class BorrowedTarget : public Target {
 public:
  BorrowedTarget(emu::Machine& machine, emu::Checker* checker)
      : machine_(machine), checker_(checker) {}

  emu::History::Subject subject() override { return {machine_, checker_}; }

 private:
  emu::Machine& machine_;
  emu::Checker* checker_;
};

}  // namespace

int wait_for_gdb(unsigned port) {
  return accept_gdb(port, [](unsigned chosen) {
    fmt::print(stderr, "kiln: waiting for gdb-multiarch: target remote 127.0.0.1:{}\n", chosen);
  });
}

struct GdbPort::State {
  State(emu::Machine& machine, emu::Checker* checker, int connection)
      : target(machine, checker), debugger(target), server(debugger, connection, connection) {}

  BorrowedTarget target;
  Debugger debugger;
  GdbServer server;
};

GdbPort::GdbPort(emu::Machine& machine, emu::Checker* checker, unsigned port)
    : state_(std::make_unique<State>(machine, checker, wait_for_gdb(port))) {}

GdbPort::~GdbPort() = default;

emu::Stop GdbPort::run() {
  const emu::Stop stop = state_->server.serve();
  return stop != emu::Stop::paused ? stop : state_->debugger.run_to_end();
}

void GdbPort::announce_exit(int status) { state_->server.announce_exit(status); }

}  // namespace kiln::debugger
