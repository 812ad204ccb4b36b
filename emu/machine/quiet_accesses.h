// Scalar loads and stores that observers have not heard of yet.
//
// The first time that an instruction uses a line of UB or of the DataCache, it waits for its turn
// and is checked in full. The observers then say which bytes of the line are quiet, and it gets a
// *lease* on those (emu/cpu/leases.h): it uses them with no check and no turn, and the lease notes
// which it used. Before anything else happens on the core, all leases end and each is told as one
// access.
#pragma once

#include <span>
#include <vector>

#include "emu/cpu/leases.h"
#include "emu/model/observer.h"

namespace kiln::emu {

class QuietAccesses {
 public:
  // The bytes of a line of UB that the latest leases have stored to.
  [[nodiscard]] uint64_t lately_stored(uint64_t line) const;

  // Ends every lease. `origin` gives the core and the task.
  void tell(std::span<Observer* const> observers, Origin origin);

  Leases leases;
  // Leases are good before this time, when one of the core's pipes may act.
  Cycle expiry = 0;
  // In this block, that were told at once.
  uint64_t accesses_told = 0;

 private:
  std::vector<ScalarAccess> ending_;  // empty, but for its room, between two calls of tell()
};

}  // namespace kiln::emu
