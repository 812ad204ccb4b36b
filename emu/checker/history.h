// The accesses to one memory that could still conflict with another, kept by whole footprints: a
// strided tile is one cell however many rows it has. Scalar accesses share a cell for each line, or
// for each page of UB that one instruction has gone all through.
#pragma once

#include <bit>
#include <map>
#include <vector>

#include "emu/checker/agents.h"
#include "emu/checker/footprint.h"
#include "emu/checker/frontier.h"
#include "emu/model/radix_map.h"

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
  // As in the event, which a search then need not fetch. Set as the entry joins a cell.
  AgentId agent = kHost;
  TaskId task = 0;
  ThreadStep step = {};

  [[nodiscard]] bool writes() const { return mode != Access::Mode::read; }
  [[nodiscard]] bool cached_store() const { return path == Path::cached && writes(); }
  [[nodiscard]] bool by_scalar() const { return path != Path::unit && path != Path::host; }
};

using Entries = std::vector<Entry, PoolAllocator<Entry>>;

struct Cell {
  Region region;
  uint64_t end = 0;
  Entries entries = {};
  bool alone = false;  // known to share no byte with another cell

  // Also drops the entries that the new one stands for.
  void insert(const Agents& agents, Entry&& entry);
};

class History {
 public:
  // Calls visit(cell) for each cell that shares a byte with the region, and drops the cells that
  // it leaves empty. Gives the region's own cell, which the entry is about to join. A read of a
  // memory that nothing has written visits none, and nor are strips that are sure to be safe.
  template <class Visit>
  Cell& visit(const Agents& agents, const Region& region, const Entry& entry, Visit visit) {
    Cell& own = cell_for(region, entry.event->stamp);
    written_ = written_ || entry.writes();
    if (!written_) return own;
    visit(own);
    if (own.alone && (!passed_over_strips_ || region.contiguous())) return own;
    own.alone = true;
    const auto keep = [&](Cell& cell) {
      if (&cell == &own) return true;
      visit(cell);
      if (cell.entries.empty()) return false;
      own.alone = cell.alone = false;
      return true;
    };
    sweep(region, !is_line(region), keep, [&](const Strips& strips) {
      if (!may_pass_over(strips, agents, region, entry)) return false;
      own.alone = false;
      return passed_over_strips_ = true;
    });
    return own;
  }
  // From now on no strips are taken to be safe.
  void compare_all() { compares_all_ = true; }

  // The same for a question, which needs no cell of its own and changes none.
  template <class Visit>
  void search(const Region& region, bool writes, Visit visit) {
    if (!written_ && !writes) return;
    const auto keep = [&](const Cell& cell) {
      visit(cell);
      return true;
    };
    sweep(region, true, keep, [](const Strips&) { return false; });
  }

  Cell* find(const Region& region);
  // Drops what is retired, and gives the number of entries left.
  size_t retire(const Agents& agents);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  using Cells =
      std::multimap<uint64_t, Cell, std::less<>, PoolAllocator<std::pair<const uint64_t, Cell>>>;

  // Narrow columns of a matrix. By address alone each would seem to reach all the others, so they
  // are sorted by bands of 2^level bytes, and in a band by column.
  struct Strips {
    uint64_t pitch = 0;
    unsigned level = 0;  // as below
    uint64_t widest = 0;
    Cells cells = {};
    Frontier accesses = {};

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

  // Calls keep(cell) for each cell that meets the region, and drops those for which it is false.
  template <class Keep, class PassesOver>
  void sweep(const Region& region, bool lines_too, Keep keep, PassesOver passes_over) {
    const uint64_t end = region.end();
    const auto stays = [&](Cell& cell) {
      return cell.end <= region.base || !meet(cell.region, region) || keep(cell);
    };
    const auto sweep_keys = [&](Cells& cells, uint64_t first, uint64_t last) {
      for (auto at = cells.lower_bound(first); at != cells.end() && at->first <= last;) {
        at = stays(at->second) ? std::next(at) : cells.erase(at);
      }
    };
    if (lines_too) {
      lines_.sweep(region.base / kLineBytes, (end - 1) / kLineBytes,
                   [&](uint64_t, Cell& cell) { return stays(cell); });
    }
    for (uint64_t levels = levels_; levels != 0; levels &= levels - 1) {
      const auto level = static_cast<unsigned>(std::countr_zero(levels));
      sweep_keys(cells_, key(level, reach_back(region.base, level)), key(level, end - 1));
    }
    for (Strips& strips : strips_) {
      if (passes_over(strips)) continue;
      for (const Span keys : keys_near(strips, region, end)) {
        sweep_keys(strips.cells, keys.begin, keys.end - 1);
      }
    }
  }
  using Spans = std::vector<Span, PoolAllocator<Span>>;
  static Spans keys_near(const Strips& strips, const Region& region, uint64_t end);
  [[nodiscard]] bool may_pass_over(const Strips& strips, const Agents& agents, const Region& region,
                                   const Entry& entry) const;

  // Of a region's cell.
  struct Place {
    Cells* cells;
    uint64_t key;
    Strips* strips = nullptr;
  };
  Place place_of(const Region& region, uint64_t end);
  Cell& cell_for(const Region& region, const Stamp& access);

  RadixMap<Cell> lines_;  // the cells that are one line, by its number
  Cells cells_;
  std::vector<Strips> strips_;
  uint64_t levels_ = 0;
  bool written_ = false;
  bool compares_all_ = false;
  bool passed_over_strips_ = false;  // so a strip cannot tell that it is alone
};

}  // namespace kiln::emu::checker
