// The accesses to one memory that could still conflict with another, kept by whole footprints: a
// strided tile is one cell however many rows it has. Scalar accesses share a cell for each line.
#pragma once

#include <bit>
#include <map>
#include <vector>

#include "emu/checker/clock.h"
#include "emu/checker/footprint.h"

namespace kiln::emu::checker {

enum class Path : uint8_t { unit, scalar, cached, bypass, host };

struct Entry {
  EventPtr event;
  ByteMask mask = kWholeLine;  // in a cell that is a line
  Access::Mode mode = Access::Mode::read;
  Path path = Path::unit;
  uint8_t atomic_op = 0;         // as in Format
  Tick flushed = kNeverTick;     // for a cached store, the `dcci` that wrote it back
  uint64_t serial = 0;           // when it reached memory, in this run
  std::vector<Stamp> seen = {};  // polling reads that found this write

  [[nodiscard]] bool writes() const { return mode != Access::Mode::read; }
  [[nodiscard]] bool cached_store() const { return path == Path::cached && writes(); }
  [[nodiscard]] bool by_scalar() const { return path != Path::unit && path != Path::host; }
};

struct Cell {
  Region region;
  uint64_t end = 0;
  std::vector<Entry> entries = {};
  bool alone = false;  // known to share no byte with another cell

  void insert(const Agents& agents, Entry entry);
};

class History {
 public:
  // Calls visit(cell) for each cell that shares a byte with the region, and drops the cells that
  // it leaves empty. Gives the region's own cell. A read of a memory that nothing has written
  // visits none.
  template <class Visit>
  Cell& visit(const Region& region, bool writes, Visit visit) {
    Cell& own = cell_for(region);
    written_ = written_ || writes;
    if (!written_) return own;
    visit(own);
    if (own.alone) return own;
    own.alone = true;
    for (uint64_t levels = levels_; levels != 0; levels &= levels - 1) {
      const auto level = static_cast<unsigned>(std::countr_zero(levels));
      const uint64_t reach = (uint64_t{1} << level) - 1;
      const uint64_t last = key(level, own.end - 1);
      auto at = cells_.lower_bound(key(level, region.base > reach ? region.base - reach : 0));
      while (at != cells_.end() && at->first <= last) {
        Cell& cell = at->second;
        const bool meets = &cell != &own && cell.end > region.base && meet(cell.region, region);
        if (meets) visit(cell);
        if (meets && cell.entries.empty()) {
          at = cells_.erase(at);
          continue;
        }
        if (meets) own.alone = cell.alone = false;
        ++at;
      }
    }
    return own;
  }

  Cell* find(const Region& region);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  // Cells are sorted by the power of two that holds their extent, then by address, so a search
  // looks only a known distance back.
  static constexpr uint64_t key(unsigned level, uint64_t address) {
    return uint64_t{level} << 56 | address;
  }
  Cell& cell_for(const Region& region);

  std::multimap<uint64_t, Cell> cells_;
  uint64_t levels_ = 0;
  bool written_ = false;
};

}  // namespace kiln::emu::checker
