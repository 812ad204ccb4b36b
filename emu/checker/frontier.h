// Sums up a set of accesses, so that one question tells whether an event follows them all.
#pragma once

#include "emu/checker/agents.h"

namespace kiln::emu::checker {

class Frontier {
 public:
  void add(Stamp stamp);
  // From now on no event is taken to follow them.
  void give_up() {
    is_known_ = false;
    stamps_ = {};
  }
  [[nodiscard]] bool precedes(const Agents& agents, const Event& event) const;
  void retire(const Agents& agents);

 private:
  std::vector<Stamp> stamps_;  // the last of each lane, and the latest of those last
  bool is_known_ = true;
};

}  // namespace kiln::emu::checker
