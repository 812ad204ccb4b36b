#include "emu/checker/flag_rules.h"

#include <fmt/core.h>

#include "emu/machine/machine.h"
#include "emu/machine/state.h"
#include "isa/support/text.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::checker {
namespace {

using isa::SpecialRegister;
using Add = FixStep::Add;

constexpr unsigned kFirstReservedMutex = 28;

unsigned cross_id(uint8_t counter) { return counter < kCrossIds ? counter : counter - kCrossIds; }

// The modes that a later kernel relies on without setting them.
struct StickyMode {
  SpecialRegister special;
  const char* what;
  const char* remedy;
};
constexpr StickyMode kStickyModes[] = {
    {SpecialRegister::atomic_op, "atomic mode on", "turn it off"},
    {SpecialRegister::mask_mode, "the vector mask in counter mode", "go back to normal mode"},
    {SpecialRegister::mask_low, "a changed vector mask", "set the mask to all ones"},
    {SpecialRegister::mask_high, "a changed vector mask", "set the mask to all ones"},
    {SpecialRegister::loop_in_size, "loop mode on for copies in", "reset loop mode"},
    {SpecialRegister::loop_out_size, "loop mode on for copies out", "reset loop mode"},
    {SpecialRegister::loop_l1_size, "loop mode on for copies to L1", "reset loop mode"},
    {SpecialRegister::l1_boundary, "the L1 boundary set", "set it to 0"},
};

bool is_loop_size(SpecialRegister special) {
  return special == SpecialRegister::loop_in_size || special == SpecialRegister::loop_out_size ||
         special == SpecialRegister::loop_l1_size;
}

bool is_neutral(SpecialRegister special, uint64_t value) {
  constexpr uint64_t kOneByOne = 1 | uint64_t{1} << 21;
  if (is_loop_size(special)) return (value & ~kOneByOne) == 0;
  return value == isa::kSpecialRegisterResets[index_of(special)];
}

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
       .cycle = command.issued});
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

void FlagRules::issue(Machine& machine, const Command& command) {
  if (const auto* set = std::get_if<SetFlag>(&command.body)) {
    set_flag(machine, command, set->flag);
  } else if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    --flag_state(wait->flag).balance;
  } else if (const auto* cross_set = std::get_if<CrossSet>(&command.body)) {
    use_cross_id(machine, command, cross_set->id);
  } else if (const auto* cross_wait = std::get_if<CrossWait>(&command.body)) {
    use_cross_id(machine, command, cross_id(cross_wait->counter));
  } else if (const auto* lock = std::get_if<Lock>(&command.body)) {
    use_mutex(machine, command, lock->id, true);
  } else if (const auto* unlock = std::get_if<Unlock>(&command.body)) {
    use_mutex(machine, command, unlock->id, false);
  }
}

void FlagRules::set_flag(Machine& machine, const Command& command, const EventFlag& flag) {
  const unsigned usable = kEventIds - machine.chip().reserved_event_ids;
  if (flag.id >= usable) report_reserved(machine, command, "event", flag.id, usable);
  Flag& state = flag_state(flag);
  if (++state.balance > 1 &&
      !machine.findings().add_repeat(FindingKind::flag, Severity::error,
                                     {command.origin, state.last_set}, command.issued)) {
    machine.report(
        {.kind = FindingKind::flag,
         .message = fmt::format("flag {} is set twice with no wait between", flag_name(flag)),
         .fix = "or give one of the two sets another id",
         .steps = {{.add = Add::wait_flag, .from = flag.from, .to = flag.to, .id = flag.id}},
         .sites = {{command.origin, "sets it again"}, {state.last_set, "set it"}},
         .notes = {"a flag is one bit: the second set can be lost, or the first can let the "
                   "second's wait pass early"},
         .cycle = command.issued});
  }
  state.last_set = command.origin;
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

void FlagRules::check_modes(Machine& machine, const Origin& exit, Cycle cycle) const {
  bool mask_reported = false;
  for (const StickyMode& mode : kStickyModes) {
    const auto written = specials_.find(static_cast<uint8_t>(mode.special));
    if (written == specials_.end()) continue;
    const uint64_t value = machine.state().cores[exit.core].special[index_of(mode.special)];
    if (is_neutral(mode.special, value)) continue;
    const std::string_view name = split(isa::kSpecialRegisterNames, ' ')[index_of(mode.special)];
    if (name.starts_with("mask") && std::exchange(mask_reported, true)) continue;
    machine.report({.kind = FindingKind::state,
                    .message = fmt::format("the kernel ends with {} ({} is {:#x}), and the next "
                                           "kernel on this core inherits it",
                                           mode.what, name, value),
                    .fix = fmt::format("{} before {{1}}", mode.remedy),
                    .sites = {{written->second, "last set here"}, {exit, "the kernel ends"}},
                    .cycle = cycle});
  }
}

void FlagRules::end_block(Machine& machine, const Origin& exit, const CoreOrder& order,
                          Cycle cycle) {
  const auto left = [&](std::string message, const Origin& origin, std::string fix,
                        std::vector<FixStep> steps = {}) {
    machine.report({.kind = FindingKind::flag,
                    .message = std::move(message),
                    .fix = std::move(fix),
                    .steps = std::move(steps),
                    .sites = {{origin, "nothing answers this"}, {exit, "the kernel ends"}},
                    .cycle = cycle});
  };
  for (Flag& state : flags_) {
    const EventFlag& flag = state.flag;
    state.balance = std::min<int64_t>(state.balance, 1);
    if (state.balance <= 0 || state.last_set.task != exit.task) continue;
    left(fmt::format("flag {} is still set at exit, and would let a wait of the next kernel pass "
                     "early",
                     flag_name(flag)),
         state.last_set, "",
         {{.add = Add::wait_flag, .from = flag.from, .to = flag.to, .id = flag.id, .site = 1}});
  }
  for (const auto& [id, origin] : held_mutexes_) {
    left(fmt::format("mutex {} is still locked at exit", id), origin, "unlock it before {1}");
  }
  if (const Event* mad = order.unit_flag_left_set()) {
    left("unit flags of L0C are still set at exit", mad->origin,
         "read all that was computed, with unit flag 3 on the last Fixpipe");
  }
  check_modes(machine, exit, cycle);
  held_mutexes_.clear();
  claims_.clear();
  specials_.clear();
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
         .cycle = cycle});
  }
}

}  // namespace kiln::emu::checker
