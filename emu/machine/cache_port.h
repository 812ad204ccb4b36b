// A scalar unit's way to GM, through its DataCache or past it. Each call gives its cycles.
#pragma once

#include "emu/machine/chip.h"

namespace kiln::emu {

class CachePort {
 public:
  CachePort(Chip& chip, const Origin& origin, Cycle cycle)
      : chip_(chip), core_(chip.state.cores[origin.core]), origin_(origin), cycle_(cycle) {}

  // The bytes must lie in a buffer.
  Cycle cached(uint64_t address, std::span<std::byte> bytes, bool stores);
  Cycle direct(uint64_t address, std::span<std::byte> bytes, bool stores);

  Cycle preload(uint64_t address);
  Cycle clean(uint64_t address);
  Cycle clean_all();
  Cycle drop_all();
  void end_kernel();
  void evict(const Region& bytes);
  void evict_at_random();

 private:
  CacheLine& fetch(uint64_t line, Cycle& cost);
  void drop(CacheLine& line, CacheEvent::Cause cause, bool write_back = true);
  void tell(CacheEvent::Kind kind, CacheEvent::Cause cause, uint64_t line);

  Chip& chip_;
  CoreState& core_;
  Origin origin_;
  Cycle cycle_;
};

}  // namespace kiln::emu
