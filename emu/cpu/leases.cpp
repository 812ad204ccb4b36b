#include "emu/cpu/leases.h"

namespace kiln::emu {

Lease& Leases::add(const Lease& lease) {
  places_.resize(kSlots);
  size_t slot = first_slot(lease.pc, lease.line);
  while (places_[slot] != 0) slot = (slot + 1) % kSlots;
  places_[slot] = static_cast<uint16_t>(leases_.size() + 1);
  if (lease.cached != nullptr) lease.cached->leased = true;
  return leases_.emplace_back(lease);
}

void Leases::clear() {
  for (const Lease& lease : leases_) {
    if (lease.cached != nullptr) lease.cached->leased = false;
    for (size_t slot = first_slot(lease.pc, lease.line); places_[slot] != 0;) {
      places_[slot] = 0;
      slot = (slot + 1) % kSlots;
    }
  }
  leases_.clear();
}

}  // namespace kiln::emu
