// The accesses to one memory that could still conflict with another, kept by whole footprints: a
// strided tile is one cell however many rows it has. Scalar accesses share a cell for each line.
#pragma once

#include <bit>
#include <map>
#include <vector>

#include "emu/checker/agents.h"
#include "emu/checker/footprint.h"

namespace kiln::emu::checker {

enum class Path : uint8_t { unit, scalar, cached, bypass, host };

struct Entry {
  EventPtr event;
  ByteMask mask = kWholeLine;  // in a cell that is a line
  Access::Mode mode = Access::Mode::read;
  Path path = Path::unit;
  uint8_t atomic_op = 0;      // as in Format
  bool unnoticeable = false;  // wrote to a polled word the value that it had already
  Tick flushed = kNeverTick;  // for a cached store, the `dcci` that wrote it back
  uint64_t serial = 0;        // when it reached memory, in this run
  uint64_t written_back = 0;  // for a cached store: a digest of its line's stores and bytes, or 0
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

  // Also drops the entries that the new one stands for.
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
    for_each_range(region, own.end, [&](Cells& cells, uint64_t first, uint64_t last) {
      for (auto at = cells.lower_bound(first); at != cells.end() && at->first <= last;) {
        Cell& cell = at->second;
        const bool meets = &cell != &own && cell.end > region.base && meet(cell.region, region);
        if (meets) visit(cell);
        if (meets && cell.entries.empty()) {
          at = cells.erase(at);
          continue;
        }
        if (meets) own.alone = cell.alone = false;
        ++at;
      }
    });
    return own;
  }

  Cell* find(const Region& region);
  // Drops what is retired, and gives the number of entries left.
  size_t retire(const Agents& agents);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  using Cells = std::multimap<uint64_t, Cell>;

  // Narrow columns of a matrix. By address alone each would seem to reach all the others, so they
  // are sorted by bands of 2^level bytes, and in a band by column.
  struct Strips {
    uint64_t pitch = 0;
    unsigned level = 0;  // as below
    uint64_t widest = 0;
    Cells cells = {};

    [[nodiscard]] uint64_t key(uint64_t address) const {
      return (address >> level) * pitch + address % pitch;
    }
  };

  // Other cells are sorted by the power of two that holds their extent, then by address, so a
  // search looks only a known distance back.
  static constexpr uint64_t key(unsigned level, uint64_t address) {
    return uint64_t{level} << 56 | address;
  }
  static constexpr uint64_t reach_back(uint64_t address, unsigned level) {
    return address - std::min(address, (uint64_t{1} << level) - 1);
  }

  // Calls search(cells, first, last) for ranges of keys that hold every cell which meets the
  // region.
  template <class Search>
  void for_each_range(const Region& region, uint64_t end, Search search) {
    for (uint64_t levels = levels_; levels != 0; levels &= levels - 1) {
      const auto level = static_cast<unsigned>(std::countr_zero(levels));
      search(cells_, key(level, reach_back(region.base, level)), key(level, end - 1));
    }
    for (Strips& strips : strips_) {
      for (const Span keys : keys_near(strips, region, end)) {
        search(strips.cells, keys.begin, keys.end - 1);
      }
    }
  }
  static std::vector<Span> keys_near(const Strips& strips, const Region& region, uint64_t end);

  // The map and the key of the region's cell.
  std::pair<Cells*, uint64_t> place_of(const Region& region, uint64_t end);
  Cell& cell_for(const Region& region);

  Cells cells_;
  std::vector<Strips> strips_;
  uint64_t levels_ = 0;
  bool written_ = false;
};

}  // namespace kiln::emu::checker
