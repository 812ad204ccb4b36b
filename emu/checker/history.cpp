#include "emu/checker/history.h"

namespace kiln::emu::checker {
namespace {

unsigned level_of(uint64_t extent) { return static_cast<unsigned>(std::bit_width(extent - 1)); }

}  // namespace

Cell* History::find(const Region& region) {
  const uint64_t wanted = key(level_of(region.end() - region.base), region.base);
  for (auto at = cells_.lower_bound(wanted); at != cells_.end() && at->first == wanted; ++at) {
    if (at->second.region == region) return &at->second;
  }
  return nullptr;
}

Cell& History::cell_for(const Region& region) {
  const uint64_t end = region.contiguous() ? region.base + region.run : region.end();
  const unsigned level = level_of(end - region.base);
  const uint64_t wanted = key(level, region.base);
  auto at = cells_.lower_bound(wanted);
  for (; at != cells_.end() && at->first == wanted; ++at) {
    if (at->second.region == region) return at->second;
  }
  levels_ |= uint64_t{1} << level;
  return cells_.emplace_hint(at, wanted, Cell{region, end})->second;
}

uint64_t History::host_bytes() const {
  constexpr uint64_t kNodeBytes = 48;
  uint64_t bytes = 0;
  for (const auto& [place, cell] : cells_) {
    bytes += kNodeBytes + sizeof(Cell) + cell.entries.capacity() * sizeof(Entry) +
             cell.entries.size() * sizeof(Event);
  }
  return bytes;
}

}  // namespace kiln::emu::checker
