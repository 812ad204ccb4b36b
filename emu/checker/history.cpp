#include "emu/checker/history.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

namespace kiln::emu::checker {
namespace {

constexpr size_t kBusyCell = 16;
constexpr size_t kKeptFromOneLane = 8;
constexpr size_t kCrowdedCell = 256;

constexpr uint64_t kNarrowStrip = 8;  // times its width is at most its pitch
constexpr size_t kMaxStripShapes = 16;
constexpr uint64_t kMaxBandsSearched = 4;
constexpr uint64_t kStripsWorthPassingOver = 32;

bool alike(const Entry& a, const Entry& b) {
  return a.mode == b.mode && a.path == b.path && a.atomic_op == b.atomic_op && a.step == b.step;
}

bool same_site(const Entry& a, const Entry& b) {
  return a.agent == b.agent && a.event->origin == b.event->origin && alike(a, b);
}

// Launch after launch reads the same weights.
bool rereads(const Agents& agents, const Entry& old, const Entry& entry) {
  return old.task != entry.task && old.event->origin.pc == entry.event->origin.pc &&
         !entry.writes() && alike(old, entry) && agents.knows(*entry.event, old.event->stamp);
}

// A lane is known up to a tick, so whatever races with an access races with the later ones of its
// lane as well. A few are kept all the same, for the sake of their lines.
void thin_lane(Entries& entries, const Entry& entry) {
  const Stamp& stamp = entry.event->stamp;
  size_t kept = 0;
  for (Entry& old : entries | std::views::reverse) {
    const Stamp& other = old.event->stamp;
    const bool covered = old.agent == entry.agent && other.lane == stamp.lane &&
                         other.tick <= stamp.tick && alike(old, entry) && !old.cached_store() &&
                         (old.mask & ~entry.mask) == 0;
    if (covered && ++kept > kKeptFromOneLane) old.mask = 0;
  }
}

// Only the end of their task can order blocks that ended without a signal, so one of them stands
// for all. A small write may yet be polled.
void thin_ended_blocks(const Agents& agents, Cell& cell) {
  std::set<std::tuple<TaskId, uint64_t, ByteMask, Access::Mode, uint8_t, uint32_t>> kept;
  for (Entry& old : cell.entries) {
    const Origin& origin = old.event->origin;
    const Agents::Agent& agent = agents[old.event->stamp.agent];
    const bool may_be_polled = old.writes() && cell.region.bytes() <= kLineBytes &&
                               (old.mode != Access::Mode::atomic || old.by_scalar());
    if (!agent.ended || agent.signalled || may_be_polled || old.path == Path::host) continue;
    if (!kept.emplace(origin.task, origin.pc, old.mask, old.mode, old.atomic_op,
                      std::bit_cast<uint32_t>(old.step))
             .second)
      old.mask = 0;
  }
}

unsigned level_of(uint64_t extent) { return static_cast<unsigned>(std::bit_width(extent - 1)); }

uint64_t end_of(const Region& region) {
  return region.contiguous() ? region.base + region.run : region.end();
}

bool is_strip(const Region& region) {
  return region.space == Space::gm && !region.contiguous() && region.strides[1].count == 1 &&
         region.run * kNarrowStrip <= region.strides[0].step;
}

}  // namespace

// A later access from the same instruction stands for an earlier one: what follows it follows both.
void Cell::insert(const Agents& agents, Entry&& entry) {
  entry.agent = entry.event->stamp.agent;
  entry.task = entry.event->origin.task;
  bool emptied = entries.size() >= kBusyCell;
  for (Entry& old : entries) {
    if (same_site(old, entry)) {
      const bool merges = entry.by_scalar() && entry.path != Path::bypass && old.seen.empty() &&
                          old.event->period == entry.event->period && old.flushed == entry.flushed;
      if (merges) entry.mask |= old.mask;
    } else if (!rereads(agents, old, entry)) {
      continue;
    }
    old.mask &= ~entry.mask;
    emptied = emptied || old.mask == 0;
  }
  if (entries.size() >= kBusyCell) thin_lane(entries, entry);
  if (entries.size() >= kCrowdedCell && entries.size() % kCrowdedCell == 0) {
    thin_ended_blocks(agents, *this);
  }
  if (emptied) std::erase_if(entries, [](const Entry& old) { return old.mask == 0; });
  entries.push_back(std::move(entry));
}

History::Spans History::keys_near(const Strips& strips, const Region& region, uint64_t end) {
  const uint64_t pitch = strips.pitch;
  const uint64_t first_band = reach_back(region.base, strips.level) >> strips.level;
  const uint64_t end_band = ((end - 1) >> strips.level) + 1;
  const uint64_t columns = strips.widest - 1 + region.run;
  const bool keeps_its_columns =
      region.contiguous() || (region.strides[1].count == 1 && region.strides[0].step % pitch == 0);
  if (!keeps_its_columns || columns >= pitch || end_band - first_band > kMaxBandsSearched) {
    return {{first_band * pitch, end_band * pitch}};
  }
  const uint64_t first = (region.base + pitch - (strips.widest - 1)) % pitch;
  Spans keys;
  for (uint64_t band = first_band; band < end_band; ++band) {
    const uint64_t start = band * pitch;
    keys.push_back({start + first, start + std::min(pitch, first + columns)});
    if (first + columns > pitch) keys.push_back({start, start + first + columns - pitch});
  }
  return keys;
}

// A row crosses every strip of its matrix. If it follows them all and is too short to supersede
// one, it has nothing to do with them.
bool History::may_pass_over(const Strips& strips, const Agents& agents, const Region& region,
                            const Entry& entry) const {
  const uint64_t crossed = strips.cells.size() * std::min(region.run, strips.pitch) / strips.pitch;
  return !compares_all_ && entry.path == Path::unit && crossed >= kStripsWorthPassingOver &&
         (!entry.writes() || level_of(region.end() - region.base) < strips.level) &&
         strips.accesses.precedes(agents, *entry.event);
}

History::Place History::place_of(const Region& region, uint64_t end) {
  const unsigned level = level_of(end - region.base);
  if (is_strip(region)) {
    const uint64_t pitch = region.strides[0].step;
    auto strips = std::ranges::find_if(
        strips_, [&](const Strips& one) { return one.pitch == pitch && one.level == level; });
    if (strips == strips_.end() && strips_.size() < kMaxStripShapes) {
      strips = strips_.insert(strips, {pitch, level});
    }
    if (strips != strips_.end()) {
      strips->widest = std::max(strips->widest, region.run);
      return {&strips->cells, strips->key(region.base), &*strips};
    }
  }
  levels_ |= uint64_t{1} << level;
  return {&cells_, key(level, region.base)};
}

Cell* History::find(const Region& region) {
  if (is_line(region)) return lines_.find(region.base / kLineBytes);
  const auto [cells, wanted, strips] = place_of(region, end_of(region));
  for (auto at = cells->lower_bound(wanted); at != cells->end() && at->first == wanted; ++at) {
    if (at->second.region == region) return &at->second;
  }
  return nullptr;
}

Cell& History::cell_for(const Region& region, const Stamp& access) {
  const uint64_t end = end_of(region);
  if (is_line(region)) {
    Cell& cell = lines_[region.base / kLineBytes];
    if (cell.end == 0) cell = {region, end};
    return cell;
  }
  const auto [cells, wanted, strips] = place_of(region, end);
  if (strips != nullptr) strips->accesses.add(access);
  auto at = cells->lower_bound(wanted);
  for (; at != cells->end() && at->first == wanted; ++at) {
    if (at->second.region == region) return at->second;
  }
  return cells->emplace_hint(at, wanted, Cell{region, end})->second;
}

size_t History::retire(const Agents& agents) {
  size_t left = 0;
  const auto stays = [&](Cell& cell) {
    std::erase_if(cell.entries,
                  [&](const Entry& entry) { return agents.retired(entry.event->stamp); });
    left += cell.entries.size();
    return !cell.entries.empty();
  };
  const auto retire_in = [&](Cells& cells) {
    for (auto at = cells.begin(); at != cells.end();) {
      at = stays(at->second) ? std::next(at) : cells.erase(at);
    }
  };
  lines_.sweep(0, UINT64_MAX, [&](uint64_t, Cell& cell) { return stays(cell); });
  retire_in(cells_);
  for (Strips& strips : strips_) {
    retire_in(strips.cells);
    strips.accesses.retire(agents);
  }
  return left;
}

uint64_t History::host_bytes() const {
  constexpr uint64_t kNodeBytes = 48;
  uint64_t bytes = 0;
  const auto add = [&](uint64_t, const Cell& cell) {
    bytes += kNodeBytes + sizeof(Cell) + cell.entries.capacity() * sizeof(Entry) +
             cell.entries.size() * sizeof(Event);
  };
  lines_.for_each(add);
  for (const auto& [place, cell] : cells_) add(place, cell);
  for (const Strips& strips : strips_) {
    for (const auto& [place, cell] : strips.cells) add(place, cell);
  }
  return bytes;
}

}  // namespace kiln::emu::checker
