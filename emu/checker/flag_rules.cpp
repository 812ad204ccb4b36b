#include "emu/checker/flag_rules.h"

#include <fmt/core.h>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

using Add = FixStep::Add;

constexpr unsigned kFirstReservedMutex = 28;

unsigned cross_id(uint8_t counter) { return counter < kCrossIds ? counter : counter - kCrossIds; }

void report_reserved(Machine& machine, const Command& command, const char* what, unsigned id,
                     unsigned first_reserved) {
  if (machine.findings().add_repeat(FindingKind::flag, Severity::warning, {command.origin},
                                    command.issued)) {
    return;
  }
  machine.report(
      {.kind = FindingKind::flag,
       .severity = Severity::warning,
       .message = fmt::format("{} id {} is reserved for the vendor's software", what, id),
       .fix = fmt::format("use an id from 0 to {}", first_reserved - 1),
       .sites = {{command.origin}},
       .cycle = command.issued,
       .blame = Blame::setter});
}

Finding set_twice(const Command& set, const EventFlag& flag, const Origin& earlier,
                  const Origin& first_command) {
  Finding finding{
      .kind = FindingKind::flag,
      .message = fmt::format("flag {} is set twice with no wait between", flag_name(flag)),
      .fix = "wait for the first set before {0}, or give one of the two sets another id",
      .sites = {{set.origin, "sets it again"}, {earlier, "set it"}},
      .notes = {"a flag is one bit: the second set can be lost, or the first can let the "
                "second's wait pass early"},
      .cycle = set.issued};
  if (earlier != set.origin || first_command == set.origin) return finding;
  // A loop has lost its wait. With one before each set, one set is always outstanding.
  const auto step = [&](Add add, uint8_t site) {
    return FixStep{.add = add, .from = flag.from, .to = flag.to, .id = flag.id, .site = site};
  };
  finding.sites.push_back({first_command, "is the block's first command"});
  finding.steps = {step(Add::wait_flag, 0), step(Add::set_flag, 2)};
  finding.fix = "or put that wait where the buffer which the flag releases is filled again";
  return finding;
}

}  // namespace

std::string flag_name(const EventFlag& flag) {
  return fmt::format("{} to {}, id {}", name_of(flag.from), name_of(flag.to), flag.id);
}

FlagRules::Flag& FlagRules::flag_state(const EventFlag& flag) {
  uint16_t& slot = flag_slots_[flag_index(flag)];
  if (slot == 0) {
    flags_.push_back({flag});
    slot = static_cast<uint16_t>(flags_.size());
  }
  return flags_[slot - 1];
}

void FlagRules::issue(Machine& machine, const CoreOrder& order, const Command& command, Tick tick) {
  if (const auto* set = std::get_if<SetFlag>(&command.body)) {
    set_flag(machine, order, command, set->flag, tick);
  } else if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    wait_flag(command, wait->flag, tick);
  } else if (const auto* cross_set = std::get_if<CrossSet>(&command.body)) {
    use_cross_id(machine, command, cross_set->id);
  } else if (const auto* cross_wait = std::get_if<CrossWait>(&command.body)) {
    use_cross_id(machine, command, cross_id(cross_wait->counter));
    last_waits_[index_of(command.origin.pipe)] = {command.origin, tick};
  } else if (const auto* lock = std::get_if<Lock>(&command.body)) {
    use_mutex(machine, command, lock->id, true);
  } else if (const auto* unlock = std::get_if<Unlock>(&command.body)) {
    use_mutex(machine, command, unlock->id, false);
  }
}

void FlagRules::set_flag(Machine& machine, const CoreOrder& order, const Command& command,
                         const EventFlag& flag, Tick tick) {
  const unsigned usable = kEventIds - machine.chip().reserved_event_ids;
  // A flag without a mnemonic is Kiln's own.
  if (flag.id >= usable && !command.mnemonic.empty())
    report_reserved(machine, command, "event", flag.id, usable);
  Flag& state = flag_state(flag);
  if (++state.balance > 1 &&
      !machine.findings().add_repeat(FindingKind::flag, Severity::error,
                                     {command.origin, state.last_set}, command.issued) &&
      !machine.findings().add_repeat(FindingKind::flag, Severity::error,
                                     {command.origin, state.last_set, order.first_command()},
                                     command.issued)) {
    machine.report(set_twice(command, flag, state.last_set, order.first_command()));
  }
  const bool in_a_loop = std::exchange(state.last_set, command.origin) == command.origin;
  state.set_tick = tick;
  state.lacks_wait = state.lacks_wait || (in_a_loop && state.balance > 1);
  // A wait on pipe S has passed before anything more is issued.
  if (!in_a_loop && state.balance == 1 && state.last_wait.held_by.tick != 0 && flag.to != Pipe::s) {
    state.last_wait.sequence = command.sequence;
    state.reuses.push(state.last_wait);
  }
}

void FlagRules::wait_flag(const Command& command, const EventFlag& flag, Tick tick) {
  Flag& state = flag_state(flag);
  --state.balance;
  Wait& last = last_waits_[index_of(flag.to)];
  // A set of the same pipe has fired before the next one can.
  const bool can_be_late = last.set_tick == kNeverTick || last.set_lane != lane_of(flag.from);
  state.last_wait = {0, command.origin, can_be_late ? last : Wait{}};
  last = {command.origin, tick, lane_of(flag.from), state.set_tick};
}

// Shipped code reuses a flag in every round of a loop with nothing to hold the setter back, and
// runs. So this takes two instructions that set it, and a pipe that may stand at another wait.
void FlagRules::fire(Machine& machine, const Command& set, const Clock& known) {
  const EventFlag& flag = std::get<SetFlag>(set.body).flag;
  Ring<Reuse>& reuses = flag_state(flag).reuses;
  if (reuses.empty() || reuses[0].sequence != set.sequence) return;
  const Reuse reuse = reuses.pop();
  const Wait& held_by = reuse.held_by;
  if (known.own[lane_of(flag.to)] >= held_by.tick ||
      known.own[held_by.set_lane] >= held_by.set_tick ||
      machine.findings().add_repeat(FindingKind::flag, Severity::warning,
                                    {set.origin, reuse.wait, held_by.origin}, set.issued)) {
    return;
  }
  machine.report(
      {.kind = FindingKind::flag,
       .severity = Severity::warning,
       .message = fmt::format("flag {} can be set twice: nothing keeps this set behind the wait at "
                              "{{1}}",
                              flag_name(flag)),
       .fix = "or give this set another id",
       .steps = {{.add = Add::set_flag, .from = flag.to, .to = flag.from},
                 {.add = Add::wait_flag, .from = flag.to, .to = flag.from}},
       .sites = {{set.origin, "sets it again"},
                 {reuse.wait, "waits for the set before"},
                 {held_by.origin, "can hold that pipe up until then"}},
       .notes = {"a flag is one bit, and the vendor leaves a second set undefined"},
       .cycle = set.issued,
       .blame = Blame::setter});
}

void FlagRules::use_mutex(Machine& machine, const Command& command, uint8_t id, bool locks) {
  if (locks && id >= kFirstReservedMutex) {
    report_reserved(machine, command, "mutex", id, kFirstReservedMutex);
  }
  const auto held = held_mutexes_.find(id);
  const bool is_held = held != held_mutexes_.end();
  if (locks ? is_held : !is_held || held->second.pipe != command.origin.pipe) {
    Finding finding{.kind = FindingKind::flag,
                    .message = fmt::format("mutex {} is {}", id,
                                           locks     ? "locked twice with no unlock between"
                                           : is_held ? "unlocked on another pipe than its lock"
                                                     : "unlocked, but is not locked"),
                    .fix = "follow each lock with one unlock on the same pipe",
                    .sites = {{command.origin}},
                    .cycle = command.issued};
    if (is_held) finding.sites.push_back({held->second, "locked it"});
    machine.report(std::move(finding));
  }
  if (locks) {
    held_mutexes_[id] = command.origin;
  } else {
    held_mutexes_.erase(id);
  }
}

void FlagRules::use_cross_id(Machine& machine, const Command& command, unsigned id) {
  const auto claim = claims_.find(id);
  if (std::exchange(library_signals_next_, false) || claim == claims_.end()) return;
  machine.report(
      {.kind = FindingKind::flag,
       .message = fmt::format("cross-core id {} belongs to {}", id, claim->second.library),
       .fix = "use an id that no library has claimed",
       .sites = {{command.origin, "uses it"}, {claim->second.origin, "claimed it"}},
       .cycle = command.issued});
}

void FlagRules::mark(Machine& machine, const Marker& marker, Cycle cycle) {
  if (marker.kind == Marker::Kind::own_cross) {
    library_signals_next_ = true;
    return;
  }
  const auto [claim, is_new] = claims_.try_emplace(marker.value, Claim{marker.name, marker.origin});
  if (is_new || claim->second.library == marker.name) return;
  machine.report({.kind = FindingKind::flag,
                  .message = fmt::format("cross-core id {} is claimed twice, by {} and by {}",
                                         marker.value, claim->second.library, marker.name),
                  .fix = "use fewer of the library objects that take cross-core ids",
                  .sites = {{marker.origin, "claims it"}, {claim->second.origin, "claimed it"}},
                  .cycle = cycle});
}

void FlagRules::pass_cross_wait(uint8_t counter, const Stamp& wait) {
  Counter& state = counters_[counter];
  ++state.waits;
  state.last_waits.push(wait);
  if (state.last_waits.size() > kCrossCounterLimit) state.last_waits.pop();
}

// Signal n is safe only if wait n - 15 is known to have passed before it.
void FlagRules::signal(Machine& machine, const Agents& agents, CoreId receiver, uint8_t counter,
                       const Command& set, const Clock& message) {
  Counter& state = counters_[counter];
  state.last_set = set.origin;
  if (++state.signals <= kCrossCounterLimit) return;
  const uint64_t needed = state.signals - kCrossCounterLimit;
  if (needed <= state.waits) {
    const uint64_t since = state.waits - needed;
    if (since >= state.last_waits.size()) return;
    const Stamp& wait = state.last_waits[state.last_waits.size() - 1 - since];
    const Ticks* known = message.of(wait.agent);
    if (agents[wait.agent].ended || (known != nullptr && (*known)[wait.lane] >= wait.tick)) return;
  }
  if (machine.findings().add_repeat(FindingKind::flag, Severity::error, {set.origin}, set.issued)) {
    return;
  }
  machine.report(
      {.kind = FindingKind::flag,
       .message = fmt::format("cross-core counter {} of {} can pass {}", cross_id(counter),
                              machine.chip().core_name(receiver), kCrossCounterLimit),
       .fix = "have the receiver acknowledge through another id, and wait for that before getting "
              "15 sets ahead; or spread the sets over several ids",
       .sites = {{set.origin, fmt::format("set number {}", state.signals)}},
       .notes = {fmt::format("nothing makes this set wait for the receiver's wait number {}, "
                             "whether or not the receiver kept up in this run",
                             needed)},
       .cycle = set.issued});
}

void FlagRules::end_block(Machine& machine, const Origin& exit, const CoreOrder& order,
                          Cycle cycle) {
  const auto left = [&](std::string message, const Origin& origin, std::string fix,
                        std::vector<FixStep> steps = {}, Severity severity = Severity::error) {
    machine.report({.kind = FindingKind::flag,
                    .severity = severity,
                    .message = std::move(message),
                    .fix = std::move(fix),
                    .steps = std::move(steps),
                    .sites = {{origin, "nothing answers this"}, {exit, "the kernel ends"}},
                    .cycle = cycle});
  };
  // Kernels that ship for 351x prime flags and never drain them, unlike their twins for 220x.
  const bool is_shipped = machine.chip().npu_arch == 3510;
  for (Flag& state : flags_) {
    const EventFlag& flag = state.flag;
    state.last_wait = {};
    state.balance = std::min<int64_t>(state.balance, 1);
    // What is left over then only follows from the lost wait.
    const bool is_reported = std::exchange(state.lacks_wait, false);
    if (state.balance <= 0 || state.last_set.task != exit.task || is_reported) continue;
    left(fmt::format("flag {} is still set at exit, and would let a wait of the next kernel pass "
                     "early",
                     flag_name(flag)),
         state.last_set, "",
         {{.add = Add::wait_flag, .from = flag.from, .to = flag.to, .id = flag.id, .site = 1}},
         is_shipped ? Severity::warning : Severity::error);
    if (is_shipped) state.balance = 0;
  }
  for (const auto& [id, origin] : held_mutexes_) {
    left(fmt::format("mutex {} is still locked at exit", id), origin, "unlock it before {1}");
  }
  if (const Event* mad = order.unit_flag_left_set()) {
    left("unit flags of L0C are still set at exit", mad->origin,
         "read all that was computed, with unit flag 3 on the last Fixpipe");
  }
  held_mutexes_.clear();
  claims_.clear();
  last_waits_ = {};
  library_signals_next_ = false;
}

void FlagRules::end_task(Machine& machine, CoreId core, TaskId task, Cycle cycle) {
  for (const auto& [counter, state] : counters_) {
    if (state.signals <= state.waits || state.last_set.task != task) continue;
    machine.report(
        {.kind = FindingKind::flag,
         .severity = Severity::warning,
         .message = fmt::format("cross-core counter {} of {} is left at {} when the kernel ends",
                                cross_id(counter), machine.chip().core_name(core),
                                state.signals - state.waits),
         .fix = "wait once for each set before the kernel ends",
         .sites = {{state.last_set, "the last set"}},
         .cycle = cycle,
         .blame = Blame::setter});
  }
}

}  // namespace kiln::emu::checker
