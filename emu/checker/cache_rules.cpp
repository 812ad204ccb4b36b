#include "emu/checker/cache_rules.h"

#include <algorithm>

#include "emu/machine/machine.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr uint64_t kAllLines = 0;
constexpr uint64_t kNotInMemory = UINT64_MAX;

}  // namespace

// Equal for two cores that ran the same stores after the same reads, and wrote back the same bytes.
uint64_t CacheRules::digest_of(Context& context, const Region& region, const Line& line) {
  if (line.stores.empty() || context.machine->options().timing_only) return 0;
  const std::byte* bytes = context.machine->storage().find(region);
  if (bytes == nullptr) return 0;
  uint64_t digest =
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes), kLineBytes});
  for (const Store& store : line.stores) {
    digest = scramble(digest + store.event->origin.pc) + scramble(store.event->inputs + store.mask);
  }
  return digest;
}

void CacheRules::judge(Context& context, Conflicts& conflicts, uint64_t address, Line& line,
                       Tick flushed, uint64_t serial) {
  const Region region = line_region({}, address);
  const uint64_t written_back = serial == kNotInMemory ? 0 : digest_of(context, region, line);
  for (Store& store : line.stores) {
    if (std::exchange(store.judged, true)) {
      conflicts.mark_flushed(context, region, *store.event, flushed, serial);
      continue;
    }
    const Entry entry{.event = store.event,
                      .mask = store.mask,
                      .mode = Access::Mode::write,
                      .path = Path::cached,
                      .flushed = flushed,
                      .serial = serial,
                      .written_back = written_back};
    conflicts.add(context,
                  {.region = region, .entry = entry, .fill = line.fill.get(), .dirty = line.dirty});
  }
  conflicts.judge(context);
}

void CacheRules::clean(Context& context, Conflicts& conflicts, CoreId core, uint64_t address) {
  if (empty()) return;
  const uint64_t first = address / kLineBytes, last = address == kAllLines ? UINT64_MAX : first;
  const Tick flushed = context.orders[core].end_period();
  lines_.edit().sweep(first, last, [&](uint64_t number, Line& line) {
    judge(context, conflicts, number * kLineBytes, line, flushed, conflicts.next_serial());
    return false;
  });
  if (context.audit) context.audit->store(context.orders[core].agent(), flushed);
}

void CacheRules::event(Context& context, Conflicts& conflicts, const CacheEvent& event) {
  using Kind = CacheEvent::Kind;
  if (event.cause == CacheEvent::Cause::kernel_end) return;
  if (event.kind == Kind::clean) return clean(context, conflicts, event.origin.core, event.line);
  if (event.kind == Kind::fill) {
    Line& line = lines_.edit()[event.line / kLineBytes];
    line.filled = conflicts.next_serial();
    if (!line.fill) {
      line.fill =
          context.orders[event.origin.core].scalar_event(event.origin, kIssueLane, event.cycle);
    }
  } else if (event.kind == Kind::write_back && event.cause != CacheEvent::Cause::dcci) {
    // A poll can see these stores from now on, but nothing may rely on the eviction.
    judge(context, conflicts, event.line, lines_.edit()[event.line / kLineBytes], kNeverTick,
          conflicts.next_serial());
  }
}

bool CacheRules::access(Context& context, Conflicts& conflicts, Arrival&& arrival) {
  Line& line = lines_.edit()[arrival.region.base / kLineBytes];
  const EventPtr& event = arrival.entry.event;
  // Unless a preload came first, the line is as new as this access, with all that it comes to know.
  const bool first_use = !std::exchange(line.used, true);
  if (!line.fill || (first_use && line.fill->origin == event->origin)) line.fill = event;

  if (!arrival.entry.writes()) {
    arrival.entry.mask &= ~line.dirty;
    if (arrival.entry.mask == 0) return false;
    arrival.fill = line.fill.get();
    arrival.filled = line.filled;
    return conflicts.add(context, std::move(arrival));
  }
  const bool learned = context.orders[event->origin.core].mode() != SyncMode::manual &&
                       conflicts.supply_order(context, arrival);
  ByteMask mask = arrival.entry.mask;
  line.dirty |= mask;
  std::erase_if(line.stores, [&](Store& old) {
    if (old.judged || old.event->origin != event->origin || old.event->period != event->period) {
      return false;
    }
    mask |= old.mask;
    return true;
  });
  // The first and the latest store to some bytes say all that those between them would.
  const auto repeats = [&](const Store& old) {
    return !old.judged && old.event->origin == event->origin && (old.mask & ~mask) == 0;
  };
  if (std::ranges::count_if(line.stores, repeats) > 1) {
    line.stores.erase(
        std::next(std::find_if(line.stores.rbegin(), line.stores.rend(), repeats)).base());
  }
  line.stores.push_back({event, mask});
  return learned;
}

void CacheRules::settle(Context& context, Conflicts& conflicts) {
  if (empty()) return;
  lines_.edit().sweep(0, UINT64_MAX, [&](uint64_t number, Line& line) {
    judge(context, conflicts, number * kLineBytes, line, kNeverTick, kNotInMemory);
    return true;
  });
}

void CacheRules::end_block(Context& context, Conflicts& conflicts, const Origin& exit,
                           Cycle cycle) {
  Machine& machine = *context.machine;
  if (empty()) return;
  if (machine.options().exit_cache == ExitCache::keep) return settle(context, conflicts);
  if (machine.options().exit_cache == ExitCache::invalidate) {
    lines_.get()->for_each([&](uint64_t number, const Line& line) {
      if (line.stores.empty()) return;
      machine.report(
          {.kind = FindingKind::lost_write,
           .message = "this scalar store to " +
                      context.places[exit.core].describe(machine, exit, Space::gm,
                                                         span_of(number * kLineBytes, line.dirty)) +
                      " is never written back: the DataCache is only invalidated at exit",
           .steps = {{.add = FixStep::Add::dcci, .after = true}},
           .sites = {{line.stores.back().event->origin, "dirties the line"},
                     {exit, "the kernel ends"}},
           .cycle = cycle});
    });
  }
  clean(context, conflicts, exit.core, kAllLines);
}

const Event* CacheRules::fill_of(uint64_t line) const {
  if (empty()) return nullptr;
  const Line* found = lines_.get()->find(line / kLineBytes);
  return found == nullptr ? nullptr : found->fill.get();
}

uint64_t CacheRules::host_bytes() const {
  return empty() ? 0 : lines_.get()->size() * (sizeof(Line) + sizeof(Event));
}

}  // namespace kiln::emu::checker
