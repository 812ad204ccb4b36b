// Scalar loads and stores that observers have not heard of yet.
//
// The first time that an instruction uses a line of UB or of the DataCache, it waits for its turn
// and is checked in full. The observers then say which bytes of the line are quiet, and it gets a
// *lease* on those: it uses them with no check and no turn, and the lease notes which it used.
// Before anything else happens on the core, all leases end and each is told as one access.
#pragma once

#include <span>
#include <vector>

#include "emu/memory/data_cache.h"
#include "emu/model/observer.h"

namespace kiln::emu {

struct Lease {
  uint64_t line = 0;  // as scalar code addresses it
  uint32_t pc = 0;
  StackId stack = 0;
  uint64_t quiet = 0;  // a bit for each byte
  uint64_t used = 0;
  std::byte* bytes = nullptr;
  CacheLine* cached = nullptr;  // null in UB
  Cycle last_use = 0;
  bool stores = false;
};

class QuietAccesses {
 public:
  [[nodiscard]] bool empty() const { return leases_.empty(); }
  [[nodiscard]] bool full() const { return leases_.size() == kMaxLeases; }

  // Null if there is none.
  [[nodiscard]] Lease* find(uint64_t pc, StackId stack, uint64_t line) {
    if (leases_.empty()) return nullptr;
    for (size_t slot = first_slot(pc, line); places_[slot] != 0; slot = (slot + 1) % kSlots) {
      Lease& lease = leases_[places_[slot] - 1];
      if (lease.line == line && lease.pc == pc && lease.stack == stack) return &lease;
    }
    return nullptr;
  }
  Lease& add(const Lease& lease);
  // The bytes of a line of UB that the latest leases have stored to.
  [[nodiscard]] uint64_t lately_stored(uint64_t line) const;

  // Ends every lease. `origin` gives the core and the task.
  void tell(std::span<Observer* const> observers, Origin origin);

  // Leases are good before this time, when one of the core's pipes may act.
  Cycle expiry = 0;
  // In this block, that were told at once.
  uint64_t accesses_told = 0;

 private:
  static constexpr size_t kMaxLeases = 1024;
  static constexpr unsigned kSlotBits = 11;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;

  static size_t first_slot(uint64_t pc, uint64_t line) {
    return (line + (pc << 38)) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);
  }

  std::vector<Lease> leases_;
  std::vector<uint16_t> places_;  // open addressing: a position in `leases_` plus 1, or 0
};

}  // namespace kiln::emu
