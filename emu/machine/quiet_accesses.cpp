#include "emu/machine/quiet_accesses.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

// Another core may poll for a cached store, and so learn of what came before it: those keep their
// order. In UB the order tells nothing, and each instruction's lines go together.
bool is_told_before(const Lease& a, const Lease& b) {
  const auto key = [](const Lease& lease) {
    return std::tuple(lease.cached != nullptr ? lease.last_use : 0, lease.pc, lease.stack,
                      lease.line);
  };
  return key(a) < key(b);
}

// Joins spans of UB that follow one another.
class Teller {
 public:
  explicit Teller(std::span<Observer* const> observers) : observers_(observers) {}

  void add(const ScalarAccess& access) {
    Region& region = pending_.region;
    if (region.space == Space::ub && region.base + region.run == access.region.base &&
        access.origin == pending_.origin) {
      region.run += access.region.run;
      pending_.cycle = std::max(pending_.cycle, access.cycle);
      return;
    }
    finish();
    pending_ = access;
  }

  void finish() const {
    if (pending_.region.empty()) return;
    for (Observer* observer : observers_) observer->on_scalar_access(pending_);
  }

 private:
  std::span<Observer* const> observers_;
  ScalarAccess pending_;
};

}  // namespace

Lease& QuietAccesses::add(const Lease& lease) {
  places_.resize(kSlots);
  size_t slot = first_slot(lease.pc, lease.line);
  while (places_[slot] != 0) slot = (slot + 1) % kSlots;
  places_[slot] = static_cast<uint16_t>(leases_.size() + 1);
  if (lease.cached != nullptr) lease.cached->leased = true;
  return leases_.emplace_back(lease);
}

uint64_t QuietAccesses::lately_stored(uint64_t line) const {
  constexpr size_t kLatest = 8;
  uint64_t stored = 0;
  for (const Lease& lease : std::span(leases_).last(std::min(kLatest, leases_.size()))) {
    if (lease.stores && lease.line == line) stored |= lease.used;
  }
  return stored;
}

void QuietAccesses::tell(std::span<Observer* const> observers, Origin origin) {
  for (const Lease& lease : leases_) {
    for (size_t slot = first_slot(lease.pc, lease.line); places_[slot] != 0;) {
      places_[slot] = 0;
      slot = (slot + 1) % kSlots;
    }
  }
  std::ranges::sort(leases_, is_told_before);
  Teller teller(observers);
  for (const Lease& lease : leases_) {
    origin.pc = lease.pc;
    origin.stack = lease.stack;
    ScalarAccess access{origin,
                        {.space = Space::ub, .owner = origin.core},
                        lease.stores ? Access::Mode::write : Access::Mode::read,
                        ScalarAccess::Route::direct,
                        lease.last_use};
    uint64_t line = lease.line;
    if (lease.cached != nullptr) {
      lease.cached->leased = false;
      line = lease.cached->address;
      access.region = {};
      access.route = ScalarAccess::Route::cached;
    }
    for (uint64_t left = lease.used; left != 0;) {
      const auto first = static_cast<unsigned>(std::countr_zero(left));
      const auto count = static_cast<unsigned>(std::countr_one(left >> first));
      access.region.base = line + first;
      access.region.run = count;
      teller.add(access);
      left &= ~low_mask(first + count);
    }
  }
  teller.finish();
  leases_.clear();
}

}  // namespace kiln::emu
