// The words and the fix for each way in which two accesses can conflict.
#include "emu/checker/verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

using Add = FixStep::Add;

constexpr size_t kMaxSyncsNamed = 3;

bool is_race(Verdict verdict) { return verdict <= Verdict::unread_load; }

FindingKind kind_of_verdict(Verdict verdict, bool first_writes) {
  if (is_race(verdict)) return FindingKind::race;
  switch (verdict) {
    case Verdict::dirty_read:
    case Verdict::old_line_read:
    case Verdict::blind_poll:
      return FindingKind::stale_read;
    case Verdict::unfenced:
      return first_writes ? FindingKind::lost_write : FindingKind::stale_read;
    case Verdict::false_sharing:
      return FindingKind::false_sharing;
    default:
      return FindingKind::lost_write;
  }
}

const char* verb_of(const Entry& entry) {
  constexpr const char* kVerbs[] = {"reads", "writes", "updates", "atomically updates"};
  return kVerbs[index_of(entry.mode)];
}

const char* noun_of(const Entry& entry) { return entry.writes() ? "write" : "read"; }

ByteMask bytes_in_line(const Party& party, uint64_t line) {
  return mask_in_line(party.region, line) & (is_line(party.region) ? party.entry.mask : kWholeLine);
}

Span extent_of(const Party& party) {
  return is_line(party.region) ? span_of(party.region.base, party.entry.mask)
                               : Span{party.region.base, party.region.end()};
}

// The threads' own line, unless a flag in the code that starts them is the fix.
Origin origin_against(const Entry& entry, const Entry& other) {
  Origin origin = entry.event->origin;
  if (entry.step.pc != 0 && entry.event->stamp.agent != other.event->stamp.agent) {
    origin.pc = entry.step.pc;
  }
  return origin;
}

// Site 0 is `a`, and site 1 is `b`.
class Wording {
 public:
  Wording(Context& context, const Party& a, const Party& b, Finding& finding)
      : context_(context),
        a_(a),
        b_(b),
        first_(*a.entry.event),
        second_(*b.entry.event),
        finding_(finding) {
    finding.sites = {site_of(a), site_of(b)};
    finding.sites[0].origin = origin_against(a.entry, b.entry);
    finding.sites[1].origin = origin_against(b.entry, a.entry);
  }

  void race() {
    finding_.message = fmt::format("nothing orders this {} of {} and the {} at {{1}}",
                                   noun_of(a_.entry), common_bytes(), noun_of(b_.entry));
    order_them();
    if (!one_agent()) return;
    if (a_.entry.path == Path::cached) finding_.steps.push_back({Add::dcci});
    if (b_.entry.cached_store()) finding_.steps.insert(finding_.steps.begin(), {Add::dcci});
  }

  void cache(Verdict verdict, const Event* fill) {
    if (fill != nullptr && fill->origin != first_.origin) {
      finding_.sites.push_back({fill->origin, "brought the line into the DataCache"});
    }
    switch (verdict) {
      case Verdict::late_dma:
        return late_dma();
      case Verdict::dirty_read:
        finding_.message = fmt::format(
            "this read of {} may miss the scalar store at {{1}}, which can still be in the "
            "DataCache of {}",
            common_bytes(), core_of(second_));
        finding_.notes = {"transfers, other cores and the host never look into a DataCache"};
        return flush_after(1);
      case Verdict::old_line_read:
        finding_.message = fmt::format(
            "this scalar load of {} may hit a line that was cached before the write at {{1}}",
            common_bytes());
        finding_.notes = {"the two are ordered, but a write to GM does not update a DataCache"};
        finding_.steps = {{Add::dcci}};
        return;
      case Verdict::blind_poll:
        finding_.message = fmt::format(
            "this loop polls {} through the DataCache, and may never see the write at {{1}}",
            common_bytes());
        finding_.steps = {{Add::dcci}};
        finding_.fix = "it must be inside the loop";
        return;
      case Verdict::unfenced:
      case Verdict::early_bypass:
        finding_.message = fmt::format(
            "no fence makes this {} of {} wait until the scalar store at {{1}} has reached GM",
            noun_of(a_.entry), common_bytes());
        finding_.fix = "or only the `dsb`, after the `dcci` that is there";
        return flush_after(1);
      default:
        return whole_line(verdict);
    }
  }

 private:
  [[nodiscard]] bool one_agent() const { return first_.stamp.agent == second_.stamp.agent; }
  [[nodiscard]] std::string core_of(const Event& event) const {
    return context_.machine->chip().core_name(event.origin.core);
  }

  [[nodiscard]] std::string describe(Span span) const {
    CoreId core = first_.origin.core != kNoCore ? first_.origin.core : second_.origin.core;
    if (second_.origin.core == a_.region.owner && a_.region.owner != kNoCore)
      core = a_.region.owner;
    return context_.places[core].describe(
        *context_.machine, first_.origin.core != kNoCore ? first_.origin : second_.origin,
        a_.region.space, span);
  }

  // What the two share, or else the bytes of b in the line that they share.
  [[nodiscard]] std::string common_bytes() const {
    if (!is_line(a_.region) && !is_line(b_.region))
      return describe(shared_span(a_.region, b_.region));
    const uint64_t line = is_line(a_.region) ? a_.region.base : b_.region.base;
    const ByteMask shared = bytes_in_line(a_, line) & bytes_in_line(b_, line);
    return describe(span_of(line, shared != 0 ? shared : bytes_in_line(b_, line)));
  }

  [[nodiscard]] Site site_of(const Party& party) const {
    std::string note = fmt::format("{} {}", verb_of(party.entry), describe(extent_of(party)));
    if (!party.region.contiguous()) {
      note += fmt::format(", in {} runs of {}", party.region.runs(), party.region.run);
    }
    if (party.entry.path == Path::cached) note += ", through its DataCache";
    return {party.entry.event->origin, note};
  }

  void flush_after(uint8_t site) {
    finding_.steps = {{.add = Add::dcci, .site = site, .after = true},
                      {.add = Add::dsb, .site = site, .after = true}};
  }

  void late_dma() {
    finding_.message = fmt::format(
        "this transfer can still be in flight at the scalar store at {{1}}, and whichever reaches "
        "{} last buries the other",
        common_bytes());
    order_them();
    if (b_.entry.path == Path::cached) finding_.steps.push_back({.add = Add::dcci, .site = 1});
  }

  void whole_line(Verdict verdict) {
    const uint64_t line = a_.region.base;
    const std::string whole = describe({line, line + kLineBytes});
    finding_.notes = {
        "a write-back stores all 64 bytes of a line, and an eviction can cause one "
        "at any time"};
    if (verdict == Verdict::false_sharing) {
      const bool one_core = first_.origin.core == second_.origin.core;
      finding_.message =
          fmt::format("{} dirty one cache line, {}, and each write-back undoes the other's stores",
                      one_core ? "two blocks, which need not run on one core,"
                               : core_of(first_) + " and " + core_of(second_),
                      whole);
      finding_.fix = "give each core a 64-byte line of its own, or write through UB and a transfer";
      return;
    }
    ByteMask buried = bytes_in_line(b_, line);
    if (verdict == Verdict::old_line_store && (buried & ~a_.entry.mask) != 0)
      buried &= ~a_.entry.mask;
    finding_.message = fmt::format(
        "the write-back of this scalar store can bury {} newer bytes that {{1}} writes: {}",
        std::popcount(buried), describe(span_of(line, buried)));
    if (verdict == Verdict::old_line_store) {
      finding_.steps = {{Add::dcci}};
      finding_.fix = "or build the whole line in UB";
    } else if (verdict == Verdict::dirty_line) {
      flush_after(0);
    } else {
      finding_.fix = "keep scalar stores out of 64-byte lines that others write";
    }
  }

  void order_them() {
    if (one_agent()) return order_pipes();
    const Agents::Agent& mine = context_.agents[first_.stamp.agent];
    const Agents::Agent& theirs = context_.agents[second_.stamp.agent];
    const Machine& machine = *context_.machine;
    if (first_.stamp.agent == kHost || second_.stamp.agent == kHost) {
      const TaskId task = first_.stamp.agent == kHost ? theirs.task : mine.task;
      finding_.notes = {
          fmt::format("'{}' had been launched, and the host had not waited for its end",
                      machine.task(task).launch.name)};
      finding_.fix = "synchronise the stream before the host touches the buffer";
    } else if (machine.chip().device_of(first_.origin.core) !=
               machine.chip().device_of(second_.origin.core)) {
      finding_.notes = {"they are on different devices, and no signal follows the one's end"};
      finding_.fix =
          "wait for the transfer to complete, then notify the other device, and have it "
          "wait for that";
      drain_before_signal();
    } else if (mine.task != theirs.task) {
      const std::string& later = machine.task(std::max(mine.task, theirs.task)).launch.name;
      const std::string& earlier = machine.task(std::min(mine.task, theirs.task)).launch.name;
      finding_.notes = {fmt::format("no edge leads from task '{}' to task '{}'", earlier, later)};
      finding_.fix = fmt::format("make '{}' run after '{}'", later, earlier);
    } else {
      order_cores(mine.block, theirs.block);
    }
  }

  // If the writer has signalled the other side, though too early, a barrier after the write does.
  bool drain_before_signal() {
    const uint8_t from = b_.entry.writes() ? 1 : 0;
    const Event& source = from == 1 ? second_ : first_;
    const Event& sink = from == 1 ? first_ : second_;
    if (sink.clock.of(source.stamp.agent) == nullptr) return false;
    if (source.cycle <= sink.cycle) {
      finding_.steps = {{.add = Add::barrier, .from = Pipe::all, .site = from, .after = true}};
    }
    return true;
  }

  bool blames_stale_poll(const Event& source, const Event& sink) {
    const std::optional<StalePoll>& stale = context_.stale_polls[sink.origin.core];
    if (!stale || stale->poll->stamp.agent != sink.stamp.agent ||
        stale->write->stamp.agent != source.stamp.agent ||
        stale->poll->stamp.tick > sink.stamp.tick) {
      return false;
    }
    finding_.sites.push_back({stale->poll->origin, "polls"});
    finding_.sites.push_back({stale->write->origin, "wrote the polled word"});
    finding_.notes = {
        "the poll at {2} can pass on the same write as in the round before: nothing cleared the "
        "polled word in between"};
    finding_.fix = "clear the polled word after each round, or write a new value to it each time";
    return true;
  }

  void order_threads(uint32_t first_block, uint32_t second_block) {
    finding_.notes = {fmt::format(
        "blocks {} and {} run side by side, and a barrier of threads holds only within one",
        first_block, second_block)};
    finding_.fix =
        "give each block bytes of its own, make both accesses atomic, or put the later one in "
        "another launch or after a barrier of all cores";
  }

  void order_cores(uint32_t first_block, uint32_t second_block) {
    const uint8_t from = b_.entry.writes() ? 1 : 0;
    const Event& source = from == 1 ? second_ : first_;
    const Event& sink = from == 1 ? first_ : second_;
    if (a_.entry.step.pc != 0 || b_.entry.step.pc != 0)
      return order_threads(first_block, second_block);
    if (blames_stale_poll(source, sink)) return;
    if (drain_before_signal()) {
      finding_.notes = {fmt::format(
          "{} has heard from {}, but by a signal that does not wait for this work of pipe {}",
          core_of(sink), core_of(source), name_of(source.origin.pipe))};
      finding_.fix = fmt::format(
          "signal only once {{{0}}} is complete: set a cross-core flag on pipe {1}, or drain pipe "
          "{1} and fence before writing the polled word",
          from, name_of(source.origin.pipe));
      return;
    }
    finding_.notes = {
        fmt::format("no cross-core flag or polled word leads from {} (block {}) to {} "
                    "(block {}), or back",
                    core_of(first_), first_block, core_of(second_), second_block)};
    const bool one_kind = kind_of(source.origin.core) == kind_of(sink.origin.core);
    if ((a_.entry.writes() && b_.entry.writes()) || (!one_kind && first_block != second_block)) {
      finding_.fix = "give each core bytes of its own, add atomically, or synchronise all cores";
      return;
    }
    const Pipe pipe = source.origin.pipe != Pipe::s                  ? source.origin.pipe
                      : kind_of(source.origin.core) == CoreKind::aic ? Pipe::fix
                                                                     : Pipe::mte3;
    const uint8_t mode = !one_kind ? 2 : first_block == second_block ? 1 : 0;
    finding_.steps = {
        {.add = Add::cross_set, .from = pipe, .mode = mode, .site = from, .after = true},
        {.add = Add::cross_wait, .mode = mode, .site = static_cast<uint8_t>(1 - from)}};
    finding_.fix = "use an id that is free, and set it on every core that the mode involves";
  }

  void order_pipes() {
    const uint8_t early = first_.stamp.tick < second_.stamp.tick ? 0 : 1;
    const auto late = static_cast<uint8_t>(1 - early);
    const Event& source = early == 0 ? first_ : second_;
    const Event& sink = early == 0 ? second_ : first_;
    const Pipe from = source.origin.pipe;
    const Pipe to = sink.origin.pipe;
    if (from == to) {
      finding_.notes = {
          fmt::format("commands of pipe {} start in order, but may overlap", name_of(from))};
      finding_.steps = {{.add = Add::barrier, .from = from, .site = late}};
      return;
    }
    const CoreOrder& order = context_.orders[sink.origin.core];
    finding_.notes = {fmt::format("no flag leads from pipe {} to pipe {} between the two{}",
                                  name_of(from), name_of(to), syncs_between(order, source, sink))};
    // Side by side, the two are right on every path. Apart, they would have to run equally often.
    finding_.steps = {{.add = Add::set_flag, .from = from, .to = to, .site = late},
                      {.add = Add::wait_flag, .from = from, .to = to, .site = late}};
    if (source.origin.pc > sink.origin.pc && source.origin.stack == sink.origin.stack) {
      finding_.fix = fmt::format(
          "to let the rounds of the loop overlap, move the set to just after {{{}}}, with one id "
          "for each buffer, set once before the loop and waited for once after it",
          early);
    }
  }

  static std::string syncs_between(const CoreOrder& order, const Event& source, const Event& sink) {
    std::vector<std::string> names;
    for (size_t i = 0; i < order.recent_syncs().size() && names.size() < kMaxSyncsNamed; ++i) {
      const CoreOrder::Sync& sync = order.recent_syncs()[i];
      if (sync.tick < source.stamp.tick || sync.tick > sink.stamp.tick) continue;
      if (!sync.barrier && sync.from == source.origin.pipe && sync.to == sink.origin.pipe) {
        return fmt::format(": the wait that is there answers a set from before the access on {}",
                           name_of(sync.from));
      }
      std::string name = sync.barrier
                             ? fmt::format("barrier on {}", name_of(sync.from))
                             : fmt::format("flag {} to {}", name_of(sync.from), name_of(sync.to));
      if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
    }
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
    return text.empty() ? text : "; the synchronisation there (" + text + ") covers other pipes";
  }

  Context& context_;
  const Party& a_;
  const Party& b_;
  const Event& first_;
  const Event& second_;
  Finding& finding_;
};

// Which of two racing accesses comes first in a finding must not depend on the schedule.
bool leads(const Entry& a, const Entry& b) {
  const Stamp& mine = a.event->stamp;
  const Stamp& theirs = b.event->stamp;
  if (mine.agent == theirs.agent) return mine.tick > theirs.tick;
  if (mine.agent == kHost || theirs.agent == kHost) return theirs.agent == kHost;
  if (a.writes() != b.writes()) return b.writes();
  return a.event->origin.pc >= b.event->origin.pc;
}

Gap::Side side_of(const Event& event) {
  return {event.origin.pipe, event.stamp.lane, event.stamp.tick, event.clock.own};
}

// For a race that one flag or barrier would order. `later` leads.
std::optional<Gap> gap_between(const Entry& later, const Entry& earlier) {
  const AgentId agent = later.event->stamp.agent;
  if (agent != earlier.event->stamp.agent || later.path == Path::cached ||
      earlier.path == Path::cached) {
    return std::nullopt;
  }
  return Gap{agent, side_of(*earlier.event), side_of(*later.event)};
}

// Why a race is only a warning; null if it is an error.
const char* excuse_for(Verdict verdict) {
  switch (verdict) {
    case Verdict::two_atomics:
      return "both updates take effect, but their order can change how a sum rounds, and matters "
             "if their operations differ";
    case Verdict::same_copy:
      return "both copy the same bytes, so one of them could go";
    case Verdict::same_work:
      return "both have read the same inputs, and write the same bytes";
    case Verdict::kept_in_order:
      return "the vendor's pages ask for a barrier here, but the chip is not known to need one";
    case Verdict::handed_over:
      return "a fence and a signal follow the one, and an atomic or a wait precedes the other; "
             "that orders them if it is this signal that lets the other go on";
    case Verdict::unread_load:
      return "nothing reads the bytes that were loaded; this is an error once anything does";
    default:
      return nullptr;
  }
}

}  // namespace

void report_conflict(Context& context, Verdict verdict, const Party& a, const Party& b,
                     const Event* fill) {
  if (is_race(verdict) && !leads(a.entry, b.entry) && leads(b.entry, a.entry)) {
    return report_conflict(context, verdict, b, a);
  }
  const Event& first = *a.entry.event;
  const Event& second = *b.entry.event;
  const char* excuse = excuse_for(verdict);
  const FindingKind kind = kind_of_verdict(verdict, a.entry.writes());
  const Severity severity =
      excuse != nullptr || verdict == Verdict::unfenced ? Severity::warning : Severity::error;
  const Cycle cycle = std::max(first.cycle, second.cycle);
  const std::optional<Gap> gap = is_race(verdict) ? gap_between(a.entry, b.entry) : std::nullopt;
  FindingLog& log = context.machine->findings();
  const bool repeats =
      fill != nullptr && fill->origin != first.origin
          ? log.add_repeat(kind, severity, {first.origin, second.origin, fill->origin}, cycle)
          : log.add_repeat(kind, severity,
                           {origin_against(a.entry, b.entry), origin_against(b.entry, a.entry)},
                           cycle, gap ? &*gap : nullptr);
  if (repeats) return;
  Finding finding{.kind = kind,
                  .severity = severity,
                  .cycle = cycle,
                  .provisional = verdict == Verdict::unread_load || verdict == Verdict::same_work};
  if (gap) finding.gaps = {*gap};
  // The Matmul service posts a message of its own before it has written the last word.
  if (verdict == Verdict::race && a.entry.by_scalar() && b.entry.by_scalar()) {
    finding.blame = Blame::copy;
  }
  Wording wording(context, a, b, finding);
  if (is_race(verdict)) {
    wording.race();
  } else {
    wording.cache(verdict, fill);
  }
  if (excuse != nullptr) finding.notes.emplace_back(excuse);
  if (verdict == Verdict::handed_over) finding.fix.clear();
  if (verdict == Verdict::same_work) {
    finding.fix = "let only one of them do this work, or give each a share of its own";
  }
  context.machine->report(std::move(finding));
}

}  // namespace kiln::emu::checker
