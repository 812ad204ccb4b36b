// Lines of shared memory that the owner of a Cpu has lent to single instructions, which may then
// load or store there without stopping; see emu/machine/quiet_accesses.h.
#pragma once

#include <span>
#include <vector>

#include "emu/memory/data_cache.h"

namespace kiln::emu {

constexpr uint64_t start_of_line(uint64_t address) { return address - address % kLineBytes; }

// A bit for each byte of the line; 0 if the bytes cross into the next.
constexpr uint64_t bits_in_line(uint64_t address, uint64_t bytes) {
  if (address % kLineBytes + bytes > kLineBytes) return 0;
  return UINT64_MAX >> (kLineBytes - bytes) << address % kLineBytes;
}

struct Lease {
  uint64_t line = 0;  // as scalar code addresses it
  uint32_t pc = 0;
  StackId stack = 0;
  uint64_t quiet = 0;  // a bit for each byte that it may use
  uint64_t used = 0;
  std::byte* bytes = nullptr;
  CacheLine* cached = nullptr;  // null in UB
  Cycle last_use = 0;
  uint64_t fingerprint_address = 0;  // of the line; see fingerprint.h
  bool stores = false;
};

class Leases {
 public:
  [[nodiscard]] bool empty() const { return leases_.empty(); }
  [[nodiscard]] size_t room() const { return kMaxLeases - leases_.size(); }
  [[nodiscard]] std::span<const Lease> oldest_first() const { return leases_; }

  // Null if there is none.
  [[nodiscard]] Lease* find(uint64_t pc, StackId stack, uint64_t line) {
    return leases_.empty() ? nullptr : find_among_some(pc, stack, line);
  }
  [[nodiscard, gnu::always_inline]] Lease* find_among_some(uint64_t pc, StackId stack,
                                                           uint64_t line) {
    for (size_t slot = first_slot(pc, line);; slot = (slot + 1) % kSlots) {
      if (places_[slot] == 0) return nullptr;
      Lease& lease = leases_[places_[slot] - 1];
      if (lease.line == line && lease.pc == static_cast<uint32_t>(pc) && lease.stack == stack)
          [[likely]] {
        return &lease;
      }
    }
  }
  Lease& add(const Lease& lease);
  void clear();

 private:
  static constexpr size_t kMaxLeases = 1024;
  static constexpr unsigned kSlotBits = 12;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;

  static size_t first_slot(uint64_t pc, uint64_t line) {
    return (line / kLineBytes + (pc << 20)) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);
  }

  std::vector<Lease> leases_;
  std::vector<uint16_t> places_;  // open addressing: a position in `leases_` plus 1, or 0
};

// What a Cpu needs in order to use leases, and what it tells of having done so.
struct Loan {
  Leases* leases = nullptr;  // not empty
  const StackId* stack = nullptr;
  Cycle ub_cycles = 1;
  Cycle cache_cycles = 1;
  uint64_t* cache_uses = nullptr;    // DataCache::uses
  const Lease* last_load = nullptr;  // set by each load
};

}  // namespace kiln::emu
