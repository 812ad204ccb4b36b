#include "emu/checker/conflicts.h"

#include <algorithm>

#include "emu/checker/probe.h"
#include "emu/checker/verdict.h"
#include "emu/machine/machine.h"
#include "emu/memory/storage.h"

namespace kiln::emu::checker {
namespace {

using Mode = Access::Mode;

// How far an earlier access has got before an event.
enum class Order : uint8_t {
  none,
  in_cache,  // a store has been made, but may still be dirty
  unfenced,  // it has been sent to GM, but no fence has waited for it
  complete,
};

// The stamp that stands for the access having reached memory.
Stamp landing(const Entry& entry) {
  const Stamp& stamp = entry.event->stamp;
  return entry.cached_store() ? Stamp{stamp.agent, entry.flushed, kStoreLane} : stamp;
}

Order order_of(const Agents& agents, const Entry& entry, Space space, const Event& event) {
  const Stamp landed = landing(entry);
  const bool flushed = landed.tick != kNeverTick;
  if (flushed && agents.knows(event, landed)) return Order::complete;
  for (const Stamp& poll : entry.seen) {
    if (agents.knows(event, poll)) return Order::complete;
  }
  if (landed.lane != kStoreLane || space != Space::gm) return Order::none;
  if (flushed && agents.knows(event, {landed.agent, landed.tick, kIssueLane}))
    return Order::unfenced;
  const bool made = agents.knows(event, {landed.agent, entry.event->stamp.tick, kIssueLane});
  return made ? Order::in_cache : Order::none;
}

// A scalar unit sees its own accesses in order, as long as they take the same way to memory.
bool in_scalar_order(const Agents& agents, const Entry& earlier, const Entry& later, Space space) {
  // So does pipe V with its own status registers.
  if (space == Space::status) return earlier.event->origin.pipe == later.event->origin.pipe;
  if (!earlier.by_scalar() || earlier.path != later.path) return false;
  const Event& first = *earlier.event;
  if (first.stamp.agent == later.event->stamp.agent) return true;
  return first.origin.core == later.event->origin.core &&
         agents.knows(*later.event, {first.stamp.agent, first.stamp.tick, kIssueLane});
}

// Transfers that add and that take the maximum, say, give a result that depends on their order.
// Scalar atomics are mixed on purpose, as in a lock.
bool alike_atomics(const Entry& a, const Entry& b) {
  return a.mode == Mode::atomic && b.mode == Mode::atomic &&
         (a.atomic_op == b.atomic_op || a.atomic_op == 0 || b.atomic_op == 0);
}

// These commute, but two transfers of one pipe get a warning: a barrier fixes their order.
bool commute(const Entry& a, const Entry& b) {
  return alike_atomics(a, b) && (a.by_scalar() || a.event->stamp.agent != b.event->stamp.agent ||
                                 a.event->stamp.lane != b.event->stamp.lane);
}

Poll poll_kind(Context& context, const Entry& read, Space space) {
  if (read.by_scalar() && read.mode == Mode::atomic) return Poll::with_dcci;
  if (read.writes() || read.path == Path::host) return Poll::no;
  if (space != Space::gm && space != Space::ssbuf) return Poll::no;
  const Poll poll = context.polls->classify(*context.machine, *context.code, read.event->origin);
  return poll == Poll::without_dcci && read.path != Path::cached ? Poll::with_dcci : poll;
}

// The machine holds such an access back until the earlier one is complete.
bool is_supplied(const Context& context, const Entry& earlier, const Event& later, Space space) {
  const Event& first = *earlier.event;
  if (first.stamp.agent != later.stamp.agent || later.stamp.agent == kHost) return false;
  if (earlier.cached_store() && earlier.flushed == kNeverTick) return false;
  const CoreId core = later.origin.core;
  return supplies_order(context.orders[core].mode(), kind_of(core), first.origin.pipe,
                        later.origin.pipe, space);
}

void follow(Event& later, const Entry& earlier) {
  if (earlier.event->stamp.tick > later.stamp.tick) return;
  later.clock.join(earlier.event->clock);
  later.clock.include(landing(earlier));
}

// The poll learns what the writer knew when it wrote, and of the write itself.
void acquire(Context& context, Event& poll, Entry& write) {
  const Event& source = *write.event;
  if (source.stamp.agent != kHost) {
    poll.clock.receive(source.clock.message(source.stamp.agent), poll.stamp.agent);
  }
  const Lane lane = poll.stamp.lane == kStoreLane ? kIssueLane : poll.stamp.lane;
  const bool again = std::ranges::any_of(write.seen, [&](const Stamp& stamp) {
    return stamp.agent == poll.stamp.agent && stamp.lane == lane;
  });
  if (!again) write.seen.push_back({poll.stamp.agent, poll.stamp.tick, lane});
  if (context.audit) context.audit->link(source, poll);
}

// Whether all that conflicts with the overwritten bytes of `earlier` conflicts with `later` too.
bool supersedes(const Entry& later, const Entry& earlier, ByteMask overwritten) {
  if (later.mode == Mode::atomic)
    return earlier.mode == Mode::atomic && earlier.atomic_op == later.atomic_op;
  // A poll conflicts with no write, but may still hold a line from before the host's.
  if (earlier.path == Path::host && earlier.writes()) return later.path == Path::host;
  // A write-back covers its line, and never conflicts with its own core's cached accesses.
  if (later.cached_store()) {
    return earlier.path == Path::cached && earlier.event->origin.core == later.event->origin.core;
  }
  return !earlier.cached_store() || overwritten == kWholeLine;
}

// Decides between a write and a read that it is not known to precede wholly, nor to follow.
void judge_read(Context& context, const Party& read, const Party& write) {
  const Space space = read.region.space;
  const Order order = order_of(context.agents, write.entry, space, *read.entry.event);
  const Poll poll = poll_kind(context, read.entry, space);
  if (poll == Poll::with_dcci) return;
  Verdict verdict = poll == Poll::no ? Verdict::race : Verdict::blind_poll;
  if (order == Order::in_cache) verdict = Verdict::dirty_read;
  if (order == Order::unfenced) verdict = Verdict::unfenced;
  // A store that is judged at its write-back has not reached a read that came before that.
  if (order >= Order::unfenced && write.entry.serial > read.entry.serial) {
    verdict = Verdict::dirty_read;
  }
  report_conflict(context, verdict, read, write);
}

// `store` is cached; `other` is any write to its line, which neither wholly precedes nor follows.
void judge_line(Context& context, const Party& store, const Party& other, bool share_bytes,
                const Event* fill) {
  const Event& mine = *store.entry.event;
  const Event& theirs = *other.entry.event;
  const Order before = order_of(context.agents, other.entry, Space::gm, mine);
  const Order after = order_of(context.agents, store.entry, Space::gm, theirs);
  const bool one_agent = mine.stamp.agent == theirs.stamp.agent;
  if (after == Order::unfenced && store.entry.serial < other.entry.serial) {
    const bool bypass = one_agent && other.entry.path == Path::bypass;
    return report_conflict(context, bypass ? Verdict::early_bypass : Verdict::unfenced, other,
                           store);
  }
  if (fill != nullptr &&
      order_of(context.agents, other.entry, Space::gm, *fill) == Order::unfenced) {
    return report_conflict(context, Verdict::unfenced, store, other);
  }
  const bool unordered = before == Order::none && after == Order::none;
  Verdict verdict = after != Order::none ? Verdict::dirty_line : Verdict::old_line_store;
  if (unordered) verdict = one_agent ? Verdict::late_dma : Verdict::shared_line;
  if (unordered && share_bytes && !one_agent) verdict = Verdict::race;
  if (other.entry.cached_store() && !share_bytes) verdict = Verdict::false_sharing;
  if (verdict == Verdict::late_dma) return report_conflict(context, verdict, other, store);
  report_conflict(context, verdict, store, other,
                  verdict == Verdict::old_line_store ? fill : nullptr);
}

// Whether the AIVs of one block make one write from the same inputs. Equal bytes could be luck.
bool are_twins(const Agents& agents, const Party& a, const Party& b) {
  const Event& first = *a.entry.event;
  const Event& second = *b.entry.event;
  if (first.stamp.agent == second.stamp.agent || a.entry.path == Path::host) return false;
  const Agents::Agent& one = agents[first.stamp.agent];
  const Agents::Agent& other = agents[second.stamp.agent];
  return one.task == other.task && one.block == other.block &&
         first.origin.pc == second.origin.pc && first.inputs == second.inputs &&
         a.entry.mode == Mode::write && b.entry.mode == Mode::write && a.region == b.region;
}

void judge_writes(Context& context, const Party& earlier, const Party& later, Order order) {
  const bool one_agent = earlier.entry.event->stamp.agent == later.entry.event->stamp.agent;
  if (order == Order::unfenced) return report_conflict(context, Verdict::unfenced, later, earlier);
  if (one_agent && later.region.space == Space::gm &&
      earlier.entry.by_scalar() != later.entry.by_scalar()) {
    const bool dma_first = later.entry.by_scalar();
    return report_conflict(context, Verdict::late_dma, dma_first ? earlier : later,
                           dma_first ? later : earlier);
  }
  if (alike_atomics(earlier.entry, later.entry)) {
    return report_conflict(context, Verdict::two_atomics, later, earlier);
  }
  const uint64_t copied = later.entry.event->copied;
  const bool same = one_agent && copied != 0 && copied == earlier.entry.event->copied &&
                    later.region == earlier.region;
  report_conflict(context, same ? Verdict::same_copy : Verdict::race, later, earlier);
}

}  // namespace

History* Conflicts::history_of(Context& context, const Region& region, AgentId agent) {
  if (region.space != Space::gm) {
    return &on_chip_.at(context.agents[agent], region.space, region.owner).edit();
  }
  const GmBuffer* buffer = context.machine->storage_layout().buffer_at(region.base);
  return buffer == nullptr ? nullptr : &gm_[buffer->index].edit().indexed(context.agents);
}

bool Conflicts::compare(Context& context, Cell& cell, const Arrival& arrival) {
  const Entry& now = arrival.entry;
  const Space space = arrival.region.space;
  const bool by_line = is_line(cell.region);
  ByteMask touched = now.mask;
  ByteMask cell_bytes = kWholeLine;
  if (by_line && !is_line(arrival.region)) touched = mask_in_line(arrival.region, cell.region.base);
  if (!by_line && is_line(arrival.region))
    cell_bytes = mask_in_line(cell.region, arrival.region.base);
  ByteMask overwritten = 0;
  if (now.writes() && (by_line || (touched == kWholeLine && covers(arrival.region, cell.region)))) {
    overwritten = touched;
  }
  bool learned = false;
  bool emptied = false;
  for (Entry& entry : cell.entries) {
    if (!entry.writes() && !now.writes()) continue;
    if (entry.event == now.event) {
      // In place: the write stands for the read.
      if (!entry.writes() && now.mode != Mode::atomic) entry.mask &= ~overwritten;
      emptied = emptied || entry.mask == 0;
      continue;
    }
    const ByteMask held = entry.mask & cell_bytes;
    const bool line_wide =
        entry.writes() && now.writes() && (entry.cached_store() || now.cached_store());
    if ((held & touched) == 0 && !line_wide) continue;

    bool ordered = order_of(context.agents, entry, space, *now.event) == Order::complete;
    bool clear =
        ordered && (arrival.fill == nullptr || !entry.writes() ||
                    order_of(context.agents, entry, space, *arrival.fill) == Order::complete);
    if (!clear && in_scalar_order(context.agents, entry, now, space)) {
      ordered = clear = true;
    } else if (!ordered && arrival.learner != nullptr) {
      if (is_supplied(context, entry, *now.event, space)) {
        follow(*arrival.learner, entry);
        ordered = learned = true;
        clear = arrival.fill == nullptr;
      } else if (entry.writes() && entry.serial < arrival.filled && (held & touched) != 0 &&
                 poll_kind(context, now, space) == Poll::with_dcci) {
        acquire(context, *arrival.learner, entry);
        learned = true;
        ordered = clear = !now.writes() || entry.mode == Mode::atomic;
      }
    }
    if (context.audit && ordered && (space != Space::status || entry.path != now.path)) {
      context.audit->need(*now.event, landing(entry));
      if (arrival.fill != nullptr && entry.writes())
        context.audit->need(*arrival.fill, landing(entry));
    }
    if (!clear && !commute(entry, now)) {
      suspects_.push_back({cell.region, entry, arrival, held & touched, held});
    }
    if (ordered && supersedes(now, entry, overwritten)) {
      entry.mask &= ~overwritten;
      emptied = emptied || entry.mask == 0;
    }
  }
  if (emptied) std::erase_if(cell.entries, [](const Entry& entry) { return entry.mask == 0; });
  return learned;
}

bool Conflicts::add(Context& context, Arrival&& arrival) {
  if (arrival.entry.serial == 0) arrival.entry.serial = next_serial();
  History* history = nullptr;
  if (arrival.region.space != Space::gm) {
    history = history_of(context, arrival.region, arrival.entry.event->stamp.agent);
  } else {
    const GmBuffer* buffer = context.machine->storage_layout().buffer_at(arrival.region.base);
    if (buffer == nullptr) return false;
    GmHistory& gm = gm_[buffer->index].edit();
    if (gm.log(context.agents, *buffer, arrival.region, arrival.entry)) return false;
    history = &gm.indexed(context.agents);
  }
  bool learned = false;
  Cell& own = history->visit(arrival.region, arrival.entry.writes(), [&](Cell& cell) {
    if (!cell.entries.empty()) learned = compare(context, cell, arrival) || learned;
  });
  own.insert(context.agents, std::move(arrival.entry));
  return learned;
}

bool Conflicts::supply_order(Context& context, const Arrival& arrival) {
  History* history = history_of(context, arrival.region, arrival.learner->stamp.agent);
  if (history == nullptr) return false;
  bool learned = false;
  history->visit(arrival.region, true, [&](const Cell& cell) {
    if ((mask_in_line(cell.region, arrival.region.base) & arrival.entry.mask) == 0) return;
    for (const Entry& entry : cell.entries) {
      if (entry.by_scalar() || !is_supplied(context, entry, *arrival.learner, Space::gm)) continue;
      follow(*arrival.learner, entry);
      learned = true;
    }
  });
  return learned;
}

void Conflicts::judge(Context& context, const Command* completing) {
  std::optional<bool> idle;
  const auto changes_nothing = [&] {
    if (!idle) idle = !changes_memory(*context.machine, *completing);
    return *idle;
  };
  for (const Suspect& suspect : suspects_) {
    const Arrival& arrival = suspect.arrival;
    const Party earlier{suspect.region, suspect.entry};
    const Party now{arrival.region, arrival.entry};
    const Space space = arrival.region.space;
    const Order order = order_of(context.agents, earlier.entry, space, *now.entry.event);
    if (order == Order::complete) {
      if (arrival.fill == nullptr || !earlier.entry.writes()) continue;
      const Order at_fill = order_of(context.agents, earlier.entry, space, *arrival.fill);
      if (at_fill == Order::complete) continue;
      if (!now.entry.writes()) {
        report_conflict(context, Verdict::old_line_read, now, earlier, arrival.fill);
        continue;
      }
      if ((suspect.held & ~arrival.dirty) == 0) continue;  // the stores replace all that is buried
    }
    if (!now.entry.writes()) {
      judge_read(context, now, earlier);
    } else if (!earlier.entry.writes()) {
      judge_read(context, earlier, now);
    } else if (now.entry.cached_store()) {
      judge_line(context, now, earlier, suspect.shared != 0, arrival.fill);
    } else if (earlier.entry.cached_store()) {
      judge_line(context, earlier, now, suspect.shared != 0, nullptr);
    } else if (completing != nullptr && are_twins(context.agents, earlier, now) &&
               changes_nothing()) {
      report_conflict(context, Verdict::same_work, now, earlier);
    } else {
      judge_writes(context, earlier, now, order);
    }
  }
  suspects_.clear();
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

uint64_t Conflicts::host_bytes() const {
  uint64_t bytes = on_chip_.host_bytes();
  for (const auto& [buffer, history] : gm_) bytes += history.get()->host_bytes();
  return bytes;
}

}  // namespace kiln::emu::checker
