#include "emu/machine/quiet_accesses.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

// Another core may poll for a cached store, and so learn of what came before it: those keep their
// order. In UB the order tells nothing, and each instruction's lines go together.
auto place_in_order(const ScalarAccess& access) {
  const bool cached = access.route == ScalarAccess::Route::cached;
  return std::tuple(cached ? access.cycle : 0, access.origin.pc, access.origin.stack,
                    access.region.base);
}

// Makes one of two spans of UB that follow one another. False if they do not.
bool extend(ScalarAccess& first, const ScalarAccess& next) {
  Region& region = first.region;
  if (region.space != Space::ub || region.base + region.run != next.region.base ||
      first.origin != next.origin) {
    return false;
  }
  region.run += next.region.run;
  first.cycle = std::max(first.cycle, next.cycle);
  return true;
}

void append_spans(const Lease& lease, Origin origin, std::vector<ScalarAccess>& accesses) {
  origin.pc = lease.pc;
  origin.stack = lease.stack;
  const bool cached = lease.cached != nullptr;
  ScalarAccess access{origin, cached ? Region{} : Region{.space = Space::ub, .owner = origin.core},
                      lease.stores ? Access::Mode::write : Access::Mode::read,
                      cached ? ScalarAccess::Route::cached : ScalarAccess::Route::direct,
                      lease.last_use};
  for (uint64_t left = lease.used; left != 0;) {
    const auto first = static_cast<unsigned>(std::countr_zero(left));
    const auto count = static_cast<unsigned>(std::countr_one(left >> first));
    access.region.base = (cached ? lease.cached->address : lease.line) + first;
    access.region.run = count;
    if (accesses.empty() || !extend(accesses.back(), access)) accesses.push_back(access);
    left &= ~low_mask(first + count);
  }
}

}  // namespace

uint64_t QuietAccesses::lately_stored(uint64_t line) const {
  constexpr size_t kLatest = 40;
  const std::span<const Lease> all = leases.oldest_first();
  uint64_t stored = 0;
  for (const Lease& lease : all.last(std::min(kLatest, all.size()))) {
    if (lease.stores && lease.line == line) stored |= lease.used;
  }
  return stored;
}

void QuietAccesses::tell(std::span<Observer* const> observers, Origin origin) {
  for (const Lease& lease : leases.oldest_first()) append_spans(lease, origin, ending_);
  leases.clear();
  if (!std::ranges::is_sorted(ending_, {}, place_in_order))
    std::ranges::sort(ending_, {}, place_in_order);
  for (auto next = ending_.begin(); next != ending_.end();) {
    ScalarAccess& access = *next++;
    while (next != ending_.end() && extend(access, *next)) ++next;
    for (Observer* observer : observers) observer->on_scalar_access(access);
  }
  ending_.clear();
}

}  // namespace kiln::emu
