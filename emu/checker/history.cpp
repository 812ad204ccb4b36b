#include "emu/checker/history.h"

#include <algorithm>

namespace kiln::emu::checker {
namespace {

// Past this many entries a cell keeps only a few of those from blocks that have ended.
constexpr size_t kCrowdedCell = 1024;
constexpr size_t kKeptFromEndedBlocks = 16;

bool same_site(const Entry& a, const Entry& b) {
  return a.mode == b.mode && a.path == b.path && a.atomic_op == b.atomic_op &&
         a.event->stamp.agent == b.event->stamp.agent && a.event->origin == b.event->origin;
}

unsigned level_of(uint64_t extent) { return static_cast<unsigned>(std::bit_width(extent - 1)); }

}  // namespace

// A later access from the same instruction stands for an earlier one: what follows it follows both.
void Cell::insert(const Agents& agents, Entry entry) {
  for (Entry& old : entries) {
    if (!same_site(old, entry)) continue;
    const bool merges = entry.by_scalar() && entry.path != Path::bypass && old.seen.empty() &&
                        old.event->period == entry.event->period && old.flushed == entry.flushed;
    if (merges) entry.mask |= old.mask;
    old.mask &= ~entry.mask;
  }
  if (entries.size() >= kCrowdedCell) {
    std::map<TaskId, size_t> kept;
    for (Entry& old : entries) {
      const Agents::Agent& agent = agents[old.event->stamp.agent];
      const bool may_be_polled = old.writes() && region.bytes() <= kLineBytes;
      if (agent.ended && !may_be_polled && ++kept[agent.task] > kKeptFromEndedBlocks) old.mask = 0;
    }
  }
  std::erase_if(entries, [](const Entry& old) { return old.mask == 0; });
  entries.push_back(std::move(entry));
}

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
