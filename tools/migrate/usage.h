// What each source line did in one run, as far as a change of chip can matter.
#pragma once

#include <map>
#include <set>

#include "emu/machine/machine.h"
#include "tools/migrate/migration.h"

namespace kiln::migrate {

struct LineUsage {
  std::set<std::string, std::less<>> mnemonics;
  emu::Cycle conflict_cycles = 0;
  uint64_t subnormals = 0;  // operands and results of operations that a chip may flush
  bool l0a_order = false;   // multiplied an A whose order of fractals matters
};

using Usage = std::map<Line, LineUsage>;

class UsageObserver : public emu::Observer {
 public:
  explicit UsageObserver(emu::Machine& machine) : machine_(machine) { machine.attach(*this); }

  Usage finish();

 private:
  void on_issue(const emu::CommandPtr& command) override;
  void on_start(const emu::CommandPtr& command, emu::Cycle, const emu::Cost& cost) override;
  void on_complete(const emu::CommandPtr& command, emu::Cycle) override;

  LineUsage& usage_of(const emu::Origin& origin);
  void count_subnormals(const emu::Command& command, bool written);

  struct Seen {
    emu::Origin origin;
    LineUsage usage;
  };

  emu::Machine& machine_;
  std::map<std::array<uint64_t, 3>, Seen> seen_;  // by task, call stack and address
  emu::CommandPtr unread_;                        // its results are in memory at the next event
};

}  // namespace kiln::migrate
