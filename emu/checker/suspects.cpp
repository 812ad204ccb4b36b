#include "emu/checker/suspects.h"

#include <algorithm>

#include "emu/checker/order.h"
#include "emu/checker/probe.h"
#include "emu/checker/verdict.h"
#include "emu/machine/machine.h"
#include "emu/memory/storage.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMostUnreadLoads = 1 << 16;  // beyond which their races are errors at once

Party earlier_of(const Suspect& suspect) { return {suspect.region, suspect.entry}; }
Party later_of(const Suspect& suspect) { return {suspect.arrival.region, suspect.arrival.entry}; }

// The read, then the write.
std::pair<Party, Party> read_and_write(const Suspect& suspect) {
  if (suspect.entry.writes()) return {later_of(suspect), earlier_of(suspect)};
  return {earlier_of(suspect), later_of(suspect)};
}

// The vendor's pages ask for a barrier here, but code that ships and passes on silicon has none:
// between a fill and a load into it, and between a copy of scales and the Fixpipe that uses them.
// Nor does any source show an Mmad failing whose last fractals, partly filled, make up the number.
bool chip_keeps_order(const Party& a, const Party& b) {
  const Event& one = *a.entry.event;
  const Event& other = *b.entry.event;
  if (one.stamp.agent != other.stamp.agent || one.origin.pipe != other.origin.pipe) return false;
  const Event& first = one.stamp.tick < other.stamp.tick ? one : other;
  const bool two_fills = one.trusted && other.trusted && one.origin.pipe == Pipe::mte2;
  return a.region.space == Space::fb || (first.trusted && !two_fills);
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

bool holds_zeros(Machine& machine, const Region& run) {
  const std::byte* bytes = machine.storage().find(run);
  return bytes == nullptr ||
         std::all_of(bytes, bytes + run.run, [](std::byte one) { return one == std::byte{0}; });
}

// Whether two cores that have read the same addresses and write equal bytes do so of necessity. It
// could be luck, as when the inputs are zeros and each block scales them by its own index.
bool are_twins(Context& context, const Party& a, const Party& b) {
  const Event& first = *a.entry.event;
  const Event& second = *b.entry.event;
  if (first.stamp.agent == second.stamp.agent || first.stamp.agent == kHost) return false;
  const Agents::Agent& one = context.agents[first.stamp.agent];
  const Agents::Agent& other = context.agents[second.stamp.agent];
  if (one.task != other.task) return false;
  if (one.block == other.block || first.inputs == 0 ||
      (!first.knows_its_block && !second.knows_its_block)) {
    return true;
  }
  // A constant that is spread over GM, such as a fill value, shows itself by not being zero.
  const Span stored = span_of(b.region.base, b.entry.mask);
  return b.entry.by_scalar() && is_line(b.region) &&
         !holds_zeros(*context.machine, {.base = stored.begin, .run = stored.end - stored.begin});
}

bool make_one_write(const Party& a, const Party& b) {
  return a.entry.event->origin.pc == b.entry.event->origin.pc &&
         a.entry.event->inputs == b.entry.event->inputs && a.entry.mode == Access::Mode::write &&
         b.entry.mode == Access::Mode::write && a.region == b.region;
}

bool write_back_one_line(const Entry& a, const Entry& b) {
  return a.written_back != 0 && a.written_back == b.written_back;
}

bool bring_one_copy(const Party& a, const Party& b) {
  const Event& one = *a.entry.event;
  const Event& other = *b.entry.event;
  return one.stamp.agent == other.stamp.agent && one.copied != 0 && one.copied == other.copied &&
         a.region == b.region;
}

// Two loads into one buffer, as in a test of bandwidth.
bool are_unread_loads(const Party& a, const Party& b) {
  const Event& one = *a.entry.event;
  const Event& other = *b.entry.event;
  return a.region.space != Space::gm && one.stamp.agent == other.stamp.agent &&
         !one.result_is_read && !other.result_is_read && !bring_one_copy(a, b) &&
         !chip_keeps_order(a, b);
}

// Threads of two cores are not followed one by one, so this is all that is known of their order.
bool may_be_handed_over(const Entry& earlier, const Entry& later) {
  const bool gives_up_lock = earlier.mode == Access::Mode::atomic && later.step.released != 0;
  return (earlier.step.released != 0 || gives_up_lock) && later.step.acquired != 0;
}

// Whatever reads the earlier load of a loop reads the later too, so one pair stands for the loop.
void hold_unread(std::multimap<std::pair<AgentId, Tick>, Suspect>& held, const Suspect& suspect) {
  const Event& earlier = *suspect.entry.event;
  const Event& later = *suspect.arrival.entry.event;
  const std::pair key(later.stamp.agent, later.stamp.tick);
  if (earlier.origin == later.origin && suspect.region == suspect.arrival.region) {
    auto [at, end] = held.equal_range({earlier.stamp.agent, earlier.stamp.tick});
    while (at != end)
      at = at->second.entry.event->origin == later.origin ? held.erase(at) : std::next(at);
    if (held.contains(key)) return;
  }
  held.emplace(key, suspect);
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
  const Verdict verdict = alike_atomics(earlier.entry, later.entry) ? Verdict::two_atomics
                          : bring_one_copy(earlier, later)          ? Verdict::same_copy
                          : chip_keeps_order(earlier, later)        ? Verdict::kept_in_order
                                                                    : Verdict::race;
  report_conflict(context, verdict, later, earlier);
}

// For an earlier write that is complete before the arrival. False if there is more to judge.
bool settle_by_fill(Context& context, const Suspect& suspect) {
  const Arrival& arrival = suspect.arrival;
  if (arrival.fill == nullptr || !suspect.entry.writes()) return true;
  if (order_of(context.agents, suspect.entry, Space::gm, *arrival.fill) == Order::complete) {
    return true;
  }
  if (arrival.entry.writes()) return (suspect.held & ~arrival.dirty) == 0;  // all is stored anew
  report_conflict(context, Verdict::old_line_read, later_of(suspect), earlier_of(suspect),
                  arrival.fill);
  return true;
}

}  // namespace

// Decides between a write and a read that it is not known to precede wholly, nor to follow.
void Suspects::judge_read(Context& context, const Suspect& suspect) {
  const auto [read, write] = read_and_write(suspect);
  const Event& reader = *read.entry.event;
  const Space space = read.region.space;
  const Order order = order_of(context.agents, write.entry, space, reader);
  const Poll poll = poll_kind(context, read.entry, space);
  if (poll == Poll::with_dcci) return;
  Verdict verdict = poll == Poll::no ? Verdict::race : Verdict::blind_poll;
  if (order == Order::in_cache) verdict = Verdict::dirty_read;
  if (order == Order::unfenced) verdict = Verdict::unfenced;
  // A store that is judged at its write-back has not reached a read that came before that.
  if (order >= Order::unfenced && write.entry.serial > read.entry.serial) {
    verdict = Verdict::dirty_read;
  }
  if (verdict == Verdict::race && chip_keeps_order(read, write)) verdict = Verdict::kept_in_order;
  if (verdict == Verdict::race && space == Space::gm && !reader.result_is_read) {
    verdict = Verdict::unread_load;
    if (!context.agents[reader.stamp.agent].ended) {
      unread_loads_.emplace(std::pair(reader.stamp.agent, reader.stamp.tick), suspect);
    }
  }
  report_conflict(context, verdict, read, write);
}

void Suspects::note_read(Context& context, const Event& load) {
  load.result_is_read = true;
  if (unread_loads_.empty()) return;
  const auto [first, last] = unread_loads_.equal_range({load.stamp.agent, load.stamp.tick});
  for (auto at = first; at != last; ++at) {
    const auto [read, write] = read_and_write(at->second);
    report_conflict(context, Verdict::race, read, write);
  }
  unread_loads_.erase(first, last);
}

void Suspects::end_block(AgentId agent) {
  unread_loads_.erase(unread_loads_.lower_bound({agent, 0}),
                      unread_loads_.lower_bound({agent + 1, 0}));
}

void Suspects::judge(Context& context, const Command* completing) {
  std::optional<bool> idle;
  const auto changes_nothing = [&] {
    if (!idle) idle = completing != nullptr && !changes_memory(*context.machine, *completing);
    return *idle;
  };
  // A read that races with the load on chip has come first, and may have got its bytes.
  for (const Suspect& suspect : waiting_) {
    if (suspect.region.space != Space::gm && suspect.entry.mode != Access::Mode::write) {
      suspect.arrival.entry.event->result_is_read = true;
    }
  }
  for (const Suspect& suspect : waiting_) {
    const Party earlier = earlier_of(suspect);
    const Party now = later_of(suspect);
    const Order order = order_of(context.agents, earlier.entry, now.region.space, *now.entry.event);
    if (order == Order::complete && settle_by_fill(context, suspect)) continue;
    if (may_be_handed_over(earlier.entry, now.entry)) {
      report_conflict(context, Verdict::handed_over, now, earlier);
    } else if (!now.entry.writes() || !earlier.entry.writes()) {
      judge_read(context, suspect);
    } else if (write_back_one_line(earlier.entry, now.entry) && are_twins(context, earlier, now)) {
      if (suspect.shared != 0) report_conflict(context, Verdict::same_work, now, earlier);
    } else if (now.entry.cached_store()) {
      judge_line(context, now, earlier, suspect.shared != 0, suspect.arrival.fill);
    } else if (earlier.entry.cached_store()) {
      judge_line(context, earlier, now, suspect.shared != 0, nullptr);
    } else if (make_one_write(earlier, now) && are_twins(context, earlier, now) &&
               changes_nothing()) {
      report_conflict(context, Verdict::same_work, now, earlier);
    } else if (are_unread_loads(earlier, now) && unread_loads_.size() < kMostUnreadLoads) {
      hold_unread(unread_loads_, suspect);
      report_conflict(context, Verdict::unread_load, now, earlier);
    } else {
      judge_writes(context, earlier, now, order);
    }
  }
  waiting_.clear();
}

}  // namespace kiln::emu::checker
