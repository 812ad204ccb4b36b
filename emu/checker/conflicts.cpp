#include "emu/checker/conflicts.h"

#include <algorithm>

#include "emu/checker/order.h"
#include "emu/checker/probe.h"
#include "emu/machine/machine.h"
#include "emu/memory/storage.h"

namespace kiln::emu::checker {
namespace {

// How an entry stands to an arrival.
struct Standing {
  bool ordered = false;  // the entry is complete before the arrival
  bool safe = false;     // and before its fill, so there is nothing to judge
  bool learned = false;  // the arrival's clock has just grown
};

// These commute, but two transfers of one pipe get a warning: a barrier fixes their order.
bool commute(const Entry& a, const Entry& b) {
  return alike_atomics(a, b) && (a.by_scalar() || a.event->stamp.agent != b.event->stamp.agent ||
                                 a.event->stamp.lane != b.event->stamp.lane);
}

// The vendor's compiler orders what its tensor calls do, and knows nothing of pointers.
bool is_pointer_style(const Context& context, const Origin& origin) {
  return origin.pipe != Pipe::s && context.code->is_bare_intrinsic(
                                       context.machine->task(origin.task).launch.image, origin.pc);
}

// The machine holds such an access back until the earlier one is complete.
bool is_supplied(const Context& context, const Entry& earlier, const Event& later, Space space) {
  const Event& first = *earlier.event;
  if (first.stamp.agent != later.stamp.agent || later.stamp.agent == kHost) return false;
  if (earlier.cached_store() && earlier.flushed == kNeverTick) return false;
  const CoreId core = later.origin.core;
  const SyncMode mode = context.orders[core].mode();
  const auto supplied_in = [&](Space where) {
    return supplies_order(mode, kind_of(core), first.origin.pipe, later.origin.pipe, where);
  };
  if (mode != SyncMode::vendor) return supplied_in(space);
  if (!supplied_in(Space::ub)) return false;
  if (is_pointer_style(context, first.origin) || is_pointer_style(context, later.origin)) {
    return false;
  }
  const Origin& scalar = later.origin.pipe == Pipe::s ? later.origin : first.origin;
  return space != Space::gm ||
         context.accessors->contains(context.machine->task(scalar.task).launch.image, scalar.pc);
}

void follow(Event& later, const Entry& earlier) {
  if (earlier.event->stamp.tick > later.stamp.tick) return;
  later.clock.join(earlier.event->clock);
  later.clock.include(landing(earlier));
}

bool was_seen_by(const Entry& write, AgentId agent) {
  return std::ranges::find(write.seen, agent, &Stamp::agent) != write.seen.end();
}

// The poll learns what the writer knew when it wrote, and of the write itself.
void acquire(Context& context, Event& poll, Entry& write) {
  const Event& source = *write.event;
  if (source.stamp.agent != kHost) {
    poll.clock.receive(source.clock.message(source.stamp.agent), poll.stamp.agent);
  }
  if (!was_seen_by(write, poll.stamp.agent)) context.stale_polls[poll.origin.core].reset();
  const Lane lane = poll.stamp.lane == kStoreLane ? kIssueLane : poll.stamp.lane;
  const bool again = std::ranges::any_of(write.seen, [&](const Stamp& stamp) {
    return stamp.agent == poll.stamp.agent && stamp.lane == lane;
  });
  if (!again) write.seen.push_back({poll.stamp.agent, poll.stamp.tick, lane});
  if (context.audit) context.audit->link(source, poll);
}

// For an entry that the arrival does not follow yet.
Standing learn_from(Context& context, Entry& entry, const Arrival& arrival, bool share_bytes) {
  const Entry& now = arrival.entry;
  const Space space = arrival.region.space;
  if (is_supplied(context, entry, *now.event, space)) {
    follow(*arrival.learner, entry);
    return {.ordered = true, .safe = arrival.fill == nullptr, .learned = true};
  }
  const bool can_see_it =
      entry.writes() && !entry.unnoticeable && entry.serial < arrival.filled && share_bytes;
  if (!can_see_it || poll_kind(context, now, space) != Poll::with_dcci) return {};
  acquire(context, *arrival.learner, entry);
  const bool settled = !now.writes() || entry.mode == Access::Mode::atomic;
  return {.ordered = settled, .safe = settled, .learned = true};
}

Standing standing_of(Context& context, Entry& entry, const Arrival& arrival, bool share_bytes) {
  const Event& event = *arrival.entry.event;
  const Space space = arrival.region.space;
  const auto complete_before = [&](const Event& later) {
    return order_of(context.agents, entry, space, later) == Order::complete;
  };
  const bool ordered = complete_before(event);
  const bool fill_matters = arrival.fill != nullptr && entry.writes();
  if ((ordered && (!fill_matters || complete_before(*arrival.fill))) ||
      in_scalar_order(context.agents, entry, arrival.entry.path, event, space)) {
    return {.ordered = true, .safe = true};
  }
  if (ordered || arrival.learner == nullptr) return {.ordered = ordered};
  return learn_from(context, entry, arrival, share_bytes);
}

// Whether all that conflicts with the overwritten bytes of `earlier` conflicts with `later` too.
bool supersedes(const Entry& later, const Entry& earlier, ByteMask overwritten) {
  if (later.mode == Access::Mode::atomic) {
    return earlier.mode == Access::Mode::atomic && earlier.atomic_op == later.atomic_op;
  }
  // A poll conflicts with no write, but may still hold a line from before the host's.
  if (earlier.path == Path::host && earlier.writes()) return later.path == Path::host;
  // A write-back covers its line, and never conflicts with its own core's cached accesses.
  if (later.cached_store()) {
    return earlier.path == Path::cached && earlier.event->origin.core == later.event->origin.core;
  }
  return !earlier.cached_store() || overwritten == kWholeLine;
}

// A write-back stores its whole line, so it meets every write to that line.
bool meet_by_line(const Entry& a, const Entry& b) {
  return a.writes() && b.writes() && (a.cached_store() || b.cached_store());
}

// The synchronisation between an ordered pair is needed, and the audit must not advise against it.
void tell_audit(SyncAudit& audit, const Entry& entry, const Arrival& arrival) {
  if (arrival.region.space == Space::status && entry.path == arrival.entry.path) return;
  audit.need(*arrival.entry.event, landing(entry));
  if (arrival.fill != nullptr && entry.writes()) audit.need(*arrival.fill, landing(entry));
}

}  // namespace

// How an arrival meets a cell. Where either is a line, the masks are of that line; where neither
// is, they are all or nothing.
struct Conflicts::Overlap {
  ByteMask touched;               // by the arrival
  ByteMask in_cell = kWholeLine;  // within the cell's footprint
  ByteMask overwritten = 0;       // of each entry of the cell

  Overlap(const Cell& cell, const Arrival& arrival) : touched(arrival.entry.mask) {
    const Region& region = arrival.region;
    const bool cell_is_line = is_line(cell.region);
    if (cell_is_line && !is_line(region)) touched = mask_in_line(region, cell.region.base);
    if (!cell_is_line && is_line(region)) in_cell = mask_in_line(cell.region, region.base);
    if (!arrival.entry.writes()) return;
    if (cell_is_line || (touched == kWholeLine && covers(region, cell.region)))
      overwritten = touched;
  }
};

History* Conflicts::history_of(Context& context, const Region& region, AgentId agent) {
  if (region.space != Space::gm) {
    return &on_chip_.at(context.agents[agent], region.space, region.owner).edit();
  }
  const GmBuffer* buffer = context.machine->storage_layout().buffer_at(region.base);
  return buffer == nullptr ? nullptr : &gm_[buffer->index].edit().indexed(context.agents);
}

// For an entry and an arrival that share bytes: whose result is read, and which polled words.
void Conflicts::note_use(Context& context, Entry& entry, const Arrival& arrival) {
  const Entry& now = arrival.entry;
  const bool may_matter = !entry.event->result_is_read || suspects_.has_unread_loads();
  if (may_matter && entry.writes() && now.mode != Access::Mode::write) {
    suspects_.note_read(context, *entry.event);
  }
  if (entry.seen.empty() && !entry.unnoticeable) return;
  if (now.mode == Access::Mode::write && now.path == Path::unit) {
    rewritten_mark_ = arrival;
  } else if (now.path != Path::host && !now.writes() &&
             (entry.unnoticeable || was_seen_by(entry, now.event->stamp.agent)) &&
             poll_kind(context, now, arrival.region.space) != Poll::no) {
    context.stale_polls[now.event->origin.core] = {now.event, entry.event};
  }
}

// A scalar instruction's page is judged as its lines would have been.
void Conflicts::add_suspect(Suspect suspect) {
  const Region page = suspect.region;
  if (!suspect.entry.by_scalar() || is_line(page)) return suspects_.add(std::move(suspect));
  for (uint64_t line = page.base; line < page.end(); line += kLineBytes) {
    suspect.region = line_region(page, line);
    suspect.shared = mask_in_line(suspect.arrival.region, line) & suspect.arrival.entry.mask;
    suspect.held = kWholeLine;
    if (suspect.shared != 0) suspects_.add(suspect);
  }
}

bool Conflicts::compare(Context& context, Cell& cell, const Arrival& arrival) {
  const Entry& now = arrival.entry;
  const Overlap overlap(cell, arrival);
  bool learned = false;
  bool emptied = false;
  const auto supersede = [&](Entry& entry) {
    entry.mask &= ~overlap.overwritten;
    emptied = emptied || entry.mask == 0;
  };
  for (Entry& entry : cell.entries) {
    if (!entry.writes() && !now.writes()) continue;
    if (entry.event == now.event) {
      // In place: the write stands for the read.
      if (!entry.writes() && now.mode != Access::Mode::atomic) supersede(entry);
      continue;
    }
    const ByteMask held = entry.mask & overlap.in_cell;
    const ByteMask shared = held & overlap.touched;
    if (shared == 0 && !meet_by_line(entry, now)) continue;
    if (shared != 0) note_use(context, entry, arrival);

    const Standing standing = standing_of(context, entry, arrival, shared != 0);
    learned = learned || standing.learned;
    if (context.audit && standing.ordered) tell_audit(*context.audit, entry, arrival);
    if (!standing.safe && !commute(entry, now))
      add_suspect({cell.region, entry, arrival, shared, held});
    if (standing.ordered && supersedes(now, entry, overlap.overwritten)) supersede(entry);
  }
  if (emptied) std::erase_if(cell.entries, [](const Entry& entry) { return entry.mask == 0; });
  return learned;
}

bool Conflicts::add(Context& context, Arrival&& arrival) {
  if (arrival.entry.serial == 0) arrival.entry.serial = next_serial();
  History* history = nullptr;
  GmHistory* gm = nullptr;
  if (arrival.region.space != Space::gm) {
    history = history_of(context, arrival.region, arrival.entry.event->stamp.agent);
  } else {
    const GmBuffer* buffer = context.machine->storage_layout().buffer_at(arrival.region.base);
    if (buffer == nullptr) return false;
    gm = &gm_[buffer->index].edit();
    if (context.audit) gm->compare_all();
    if (gm->log(context.agents, *buffer, arrival.region, arrival.entry)) return false;
    history = &gm->indexed(context.agents);
  }
  bool learned = false;
  Cell& own = history->visit(context.agents, arrival.region, arrival.entry, [&](Cell& cell) {
    if (!cell.entries.empty()) learned = compare(context, cell, arrival) || learned;
  });
  own.insert(context.agents, std::move(arrival.entry));
  if (learned && gm != nullptr) gm->compare_all();
  return learned;
}

bool Conflicts::supply_order(Context& context, const Arrival& arrival) {
  History* history = history_of(context, arrival.region, arrival.learner->stamp.agent);
  if (history == nullptr) return false;
  bool learned = false;
  history->search(arrival.region, true, [&](const Cell& cell) {
    if ((mask_in_line(cell.region, arrival.region.base) & arrival.entry.mask) == 0) return;
    for (const Entry& entry : cell.entries) {
      if (entry.by_scalar() || !is_supplied(context, entry, *arrival.learner, Space::gm)) continue;
      follow(*arrival.learner, entry);
      learned = true;
    }
  });
  return learned;
}

ByteMask Conflicts::unopposed(Context& context, const Region& line, const Event& event, Path path,
                              bool writes) {
  History* history = history_of(context, line, event.stamp.agent);
  if (history == nullptr) return 0;
  ByteMask bytes = kWholeLine;
  history->search(line, writes, [&](const Cell& cell) {
    for (const Entry& entry : cell.entries) {
      const bool is_safe = (!writes && !entry.writes()) ||
                           in_scalar_order(context.agents, entry, path, event, line.space) ||
                           order_of(context.agents, entry, line.space, event) == Order::complete;
      if (is_safe) continue;
      bytes &= is_line(line) ? ~(entry.mask & mask_in_line(cell.region, line.base)) : 0;
    }
  });
  return bytes;
}

// A poll cannot tell a write that changes nothing from the one before, so it proves nothing.
void Conflicts::judge_suspects(Context& context, const Command* completing) {
  suspects_.judge(context, completing);
  const std::optional<Arrival> mark = std::exchange(rewritten_mark_, std::nullopt);
  if (!mark || completing == nullptr || changes_memory(*context.machine, *completing)) return;
  Cell* cell =
      history_of(context, mark->region, mark->entry.event->stamp.agent)->find(mark->region);
  if (cell != nullptr && !cell->entries.empty()) cell->entries.back().unnoticeable = true;
}

void Conflicts::mark_flushed(Context& context, const Region& line, const Event& store, Tick flushed,
                             uint64_t serial) {
  History* history = history_of(context, line, store.stamp.agent);
  Cell* cell = history == nullptr ? nullptr : history->find(line);
  if (cell == nullptr) return;
  for (Entry& entry : cell->entries) {
    if (entry.event.get() != &store) continue;
    entry.flushed = flushed;
    entry.serial = std::min(entry.serial, serial);
  }
}

// A sweep waits for as many new accesses as the last one left, so it costs little for each.
void Conflicts::retire(const Agents& agents) {
  constexpr uint64_t kLeastBetweenSweeps = 4096;
  if (serial_ < next_retirement_) return;
  size_t left = 0;
  for (auto at = gm_.begin(); at != gm_.end();) {
    const size_t entries = at->second.edit().retire(agents);
    left += entries;
    at = entries == 0 ? gm_.erase(at) : std::next(at);
  }
  next_retirement_ = serial_ + left + kLeastBetweenSweeps;
}

uint64_t Conflicts::host_bytes() const {
  uint64_t bytes = on_chip_.host_bytes();
  for (const auto& [buffer, history] : gm_) bytes += history.get()->host_bytes();
  return bytes;
}

}  // namespace kiln::emu::checker
