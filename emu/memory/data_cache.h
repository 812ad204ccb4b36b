// A scalar unit's write-back cache of GM. It holds real bytes, and no DMA looks into it.
// Replacement is least-recently-used within a set, which is assumed.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "emu/chip/profile.h"
#include "emu/model/observer.h"

namespace kiln::emu {

struct CacheLine {
  uint64_t address = 0;  // 0: the way is empty
  bool dirty = false;
  bool leased = false;  // see emu/machine/quiet_accesses.h
  uint64_t last_use = 0;
  std::array<std::byte, kLineBytes> bytes = {};

  [[nodiscard]] bool valid() const { return address != 0; }
};

struct DataCache {
  std::vector<CacheLine> lines;  // set after set; empty until first used
  std::vector<uint64_t> filled;  // a bit for each line, set at least while it is valid
  uint64_t uses = 0;
  Cycle written_back_at = 0;  // when the last write-back counts as done, for `dsb`

  // The way that holds the line, or else the one that it would replace.
  CacheLine& way_for(uint64_t line, const Profile& chip) {
    if (lines.empty()) lines.resize(chip.dcache_bytes / kLineBytes);
    const size_t set = line / kLineBytes % (lines.size() / chip.dcache_ways);
    const auto ways = std::span(lines).subspan(set * chip.dcache_ways, chip.dcache_ways);
    CacheLine* oldest = &ways.front();
    for (CacheLine& way : ways) {
      if (way.address == line) return way;
      if (way.last_use < oldest->last_use) oldest = &way;
    }
    return *oldest;
  }

  void note_fill(const CacheLine& way) {
    const auto index = static_cast<size_t>(&way - lines.data());
    filled.resize(lines.size() / 64 + 1);
    filled[index / 64] |= uint64_t{1} << index % 64;
  }

  // Calls drop(line), which must leave it empty, for each valid line. Most blocks use few.
  template <class Drop>
  void drain(Drop drop) {
    for (size_t word = 0; word < filled.size(); ++word) {
      for (uint64_t& bits = filled[word]; bits != 0; bits &= bits - 1) {
        drop(lines[64 * word + std::countr_zero(bits)]);
      }
    }
  }
};

}  // namespace kiln::emu
