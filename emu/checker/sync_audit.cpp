#include "emu/checker/sync_audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "emu/checker/core_order.h"
#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

using Action = SyncAudit::Action;
using Step = SyncAudit::Step;
using Log = SyncAudit::Log;

// Blocks that begin after so many commands are not logged.
constexpr uint64_t kMaxCommands = 1'000'000;

// Each site that is examined costs a replay of all the logs, so the costliest come first, and only
// so many of them: enough for any kernel that is not unrolled.
constexpr size_t kFewestExamined = 64;
constexpr size_t kStepsReplayed = 4'000'000;

struct Knowledge {
  Ticks work = {};
  Ticks acquired = {};

  void join(const Knowledge& other) {
    raise(work, other.work);
    raise(acquired, other.acquired);
  }
};

// What becomes of one site in a trial.
struct Change {
  enum class Kind : uint8_t { keep, remove, narrow } kind = Kind::keep;
  // A barrier on all pipes becomes a flag, or a barrier if the two are equal. A wait moves to `to`.
  Pipe from = Pipe::s;
  Pipe to = Pipe::s;
};

bool reaches(const Ticks& known, const Ticks& needed) {
  Ticks raised = known;
  raise(raised, needed);
  return raised == known;
}

class Replay {
 public:
  explicit Replay(const std::vector<Change>& changes) : changes_(changes), flags_(kFlagCount) {}

  // What is known as the step begins; for a signal, as it fires.
  Knowledge take(Tick tick, const Step& step) {
    const size_t lane = index_of(step.pipe);
    pipes_[0].work[kIssueLane] = tick;
    pipes_[lane].join(pipes_[0]);
    const Knowledge known = step.action == Action::signal ? drained(step.pipe) : pipes_[lane];
    if (step.action == Action::work) last_[lane] = tick;
    if (step.action == Action::store) last_[kStoreLane] = tick;
    if (step.holds_pipe) pipes_[lane].work[lane] = tick;
    if (step.acquires) pipes_[lane].acquired[lane] = tick;
    if (step.action >= Action::set && step.action <= Action::barrier_all) synchronise(step);
    return known;
  }

 private:
  [[nodiscard]] Knowledge drained(Pipe pipe) const {
    Knowledge known = pipes_[index_of(pipe)];
    const Lane lane = pipe == Pipe::s ? kStoreLane : lane_of(pipe);
    known.work[lane] = last_[lane];
    return known;
  }

  void synchronise(const Step& step) {
    const Change& change = changes_[step.site];
    if (change.kind == Change::Kind::remove) return;
    const bool narrow = change.kind == Change::Kind::narrow;
    if (step.action == Action::set) {
      flags_[step.flag].push(drained(step.pipe));
    } else if (step.action == Action::wait) {
      if (flags_[step.flag].empty()) return;
      pipes_[index_of(narrow ? change.to : step.pipe)].join(flags_[step.flag].pop());
    } else if (step.action == Action::barrier) {
      pipes_[index_of(step.pipe)] = drained(step.pipe);
    } else if (narrow) {
      pipes_[index_of(change.to)].join(drained(change.from));
    } else {
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe)
        pipes_[0].join(drained(static_cast<Pipe>(pipe)));
    }
  }

  const std::vector<Change>& changes_;
  std::array<Knowledge, kPipeCount> pipes_ = {};
  Ticks last_ = {};
  std::vector<Ring<Knowledge>> flags_;
};

// A log, and what must stay known at each of its steps.
struct Trial {
  std::vector<std::pair<Tick, Step>> steps;
  std::vector<Knowledge> required;
};

Trial trial_of(const Log& log, const std::vector<Change>& unchanged) {
  Trial trial{{log.begin(), log.end()}, {}};
  Replay replay(unchanged);
  for (const auto& [tick, step] : trial.steps) {
    const Knowledge known = replay.take(tick, step);
    // Order that the replay cannot account for came from something that it does not model.
    const bool keeps_all = step.keeps_all || !reaches(known.work, step.needs);
    trial.required.push_back({keeps_all ? known.work : step.needs,
                              keeps_all || step.keeps_outside ? known.acquired : Ticks{}});
  }
  return trial;
}

bool holds(const std::vector<Trial>& trials, const std::vector<Change>& changes) {
  for (const Trial& trial : trials) {
    Replay replay(changes);
    for (size_t i = 0; i < trial.steps.size(); ++i) {
      const Knowledge known = replay.take(trial.steps[i].first, trial.steps[i].second);
      const Knowledge& required = trial.required[i];
      if (!reaches(known.work, required.work) || !reaches(known.acquired, required.acquired)) {
        return false;
      }
    }
  }
  return true;
}

// Sets and the waits that answer them can only go together. Gives each site its group. Sites with
// a wait that comes before its set are not understood, and join the group `sites`.
std::vector<uint32_t> group_flags(const std::vector<Trial>& trials, uint32_t sites) {
  std::vector<uint32_t> group(sites + 1);
  std::iota(group.begin(), group.end(), 0);
  const auto root_of = [&](uint32_t site) {
    while (group[site] != site) site = group[site] = group[group[site]];
    return site;
  };
  const auto unite = [&](uint32_t a, uint32_t b) {
    const uint32_t first = root_of(a), second = root_of(b);
    group[std::min(first, second)] = std::max(first, second);
  };
  for (const Trial& trial : trials) {
    std::vector<Ring<uint32_t>> sets(kFlagCount);
    for (const auto& [tick, step] : trial.steps) {
      if (step.action == Action::set) sets[step.flag].push(step.site);
      if (step.action == Action::wait) {
        unite(step.site, sets[step.flag].empty() ? sites : sets[step.flag].pop());
      }
    }
  }
  for (uint32_t site = 0; site < sites; ++site) group[site] = root_of(site);
  return group;
}

// Tries what could stand in the site's place, and leaves the first that will do in `changes`.
std::string narrowed(const std::vector<Trial>& trials, std::vector<Change>& changes, uint32_t id,
                     const SyncAudit::Site& site) {
  const bool is_wait = site.action == Action::wait;
  if (is_wait ? site.flag.to != Pipe::s : site.action != Action::barrier_all) return {};
  const bool on_aiv = kind_of(site.totals.origin.core) == CoreKind::aiv;
  const std::vector<Pipe> pipes =
      on_aiv ? std::vector{Pipe::v, Pipe::mte2, Pipe::mte3, Pipe::s}
             : std::vector{Pipe::m, Pipe::mte1, Pipe::mte2, Pipe::mte3, Pipe::fix, Pipe::s};
  for (const Pipe to : pipes) {
    for (const Pipe from : pipes) {
      if ((is_wait && from != site.flag.from) || (to == Pipe::s && (is_wait || from == to)))
        continue;
      changes[id] = {Change::Kind::narrow, from, to};
      if (!holds(trials, changes)) continue;
      const std::string instead =
          from == to ? fmt::format("a barrier on {}", name_of(to))
                     : fmt::format("a flag from {} to {}", name_of(from), name_of(to));
      return fmt::format("this {} could be {}",
                         is_wait ? "flag holds the scalar unit, and" : "barrier on all pipes",
                         instead);
    }
  }
  changes[id] = {};
  return {};
}

}  // namespace

void SyncAudit::begin(AgentId agent) {
  if (commands_ < kMaxCommands) logs_[agent] = {};
}

SyncAudit::Step* SyncAudit::step_at(AgentId agent, Tick tick) {
  const auto log = logs_.find(agent);
  return log == logs_.end() ? nullptr : &log->second[tick];
}

uint32_t SyncAudit::site_of(const Machine& machine, const Origin& origin) {
  const auto [entry, is_new] =
      site_ids_.try_emplace({machine.task(origin.task).launch.image.get(), origin.pc, origin.stack},
                            static_cast<uint32_t>(sites_.size()));
  if (is_new) sites_.push_back({.totals = {.origin = origin, .message = {}}});
  return entry->second;
}

void SyncAudit::issue(const Machine& machine, AgentId agent, const Command& command, Tick tick) {
  ++commands_;
  Step unlogged;
  Step* logged = step_at(agent, tick);
  Step& step = logged != nullptr ? *logged : unlogged;
  step.pipe = command.origin.pipe;
  EventFlag flag;
  if (const Payload* payload = command.payload()) {
    step.action = Action::work;
    step.holds_pipe = holds_its_pipe(command, machine.chip());
    step.acquires = step.keeps_all = payload->unit_flag != 0;
    return;
  }
  if (const auto* set = std::get_if<SetFlag>(&command.body)) {
    step.action = Action::set;
    flag = set->flag;
  } else if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    step.action = Action::wait;
    flag = wait->flag;
  } else if (const auto* barrier = std::get_if<Barrier>(&command.body)) {
    step.action = barrier->all ? Action::barrier_all : Action::barrier;
  } else {
    step.acquires = std::holds_alternative<CrossWait>(command.body) ||
                    std::holds_alternative<Lock>(command.body);
    step.keeps_all = !step.acquires;
    step.action = step.acquires ? Action::none : Action::signal;
    return;
  }
  step.flag = static_cast<uint16_t>(flag_index(flag));
  step.site = site_of(machine, command.origin);
  Site& site = sites_[step.site];
  if (step.action == Action::set) return;
  ++site.totals.times;
  if (logged == nullptr) return;
  site.totals.origin = command.origin;
  site.action = step.action;
  site.flag = flag;
}

void SyncAudit::store(AgentId agent, Tick tick) {
  if (Step* step = step_at(agent, tick)) step->action = Action::store;
}

void SyncAudit::stall(const Machine& machine, const Stall& stall) {
  if (stall.reason != StallReason::flag && stall.reason != StallReason::barrier) return;
  sites_[site_of(machine, stall.origin)].totals.cycles += stall.to - stall.from;
}

void SyncAudit::need(const Event& later, const Stamp& earlier) {
  Step* step = step_at(later.stamp.agent, later.stamp.tick);
  if (step == nullptr) return;
  if (earlier.agent != later.stamp.agent) {
    step->keeps_outside = true;
  } else if (earlier.lane != kStoreLane || later.origin.pipe != Pipe::s) {
    step->needs[earlier.lane] = std::max(step->needs[earlier.lane], earlier.tick);
  }
}

void SyncAudit::link(const Event& source, const Event& poll) {
  if (Step* step = step_at(source.stamp.agent, source.stamp.tick)) step->keeps_all = true;
  if (Step* step = step_at(poll.stamp.agent, poll.stamp.tick)) step->acquires = true;
}

SyncVerdicts SyncAudit::verdicts(const SyncFilter& may_change) const {
  const auto count = static_cast<uint32_t>(sites_.size());
  std::vector<Change> changes(count);
  std::vector<Trial> trials;
  for (const auto& [agent, log] : logs_) trials.push_back(trial_of(log, changes));
  const std::vector<uint32_t> group = group_flags(trials, count);

  // Each change stays for the trials after it, so all of the advice can be taken together.
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](uint32_t id) { return sites_[id].totals.cycles; });
  // A group stays whole if any of its sites must stay.
  std::vector<bool> is_fixed(count + 1);
  is_fixed[count] = true;
  for (uint32_t id = 0; may_change && id < count; ++id) {
    if (!may_change(sites_[id].totals.origin)) is_fixed[group[id]] = true;
  }
  std::erase_if(
      order, [&](uint32_t id) { return sites_[id].action == Action::none || is_fixed[group[id]]; });
  size_t steps = 1;
  for (const Trial& trial : trials) steps += trial.steps.size();
  const size_t examined = std::min(order.size(), std::max(kFewestExamined, kStepsReplayed / steps));
  SyncVerdicts found{{}, order.size() - examined};
  order.resize(examined);
  for (const uint32_t id : order) {
    const Site& site = sites_[id];
    std::vector<Change> without = changes;
    for (uint32_t other = 0; other < count; ++other) {
      if (group[other] == group[id]) without[other].kind = Change::Kind::remove;
    }
    NeedlessSync verdict = site.totals;
    if (changes[id].kind == Change::Kind::remove || holds(trials, without)) {
      changes = std::move(without);
      verdict.message = site.action == Action::wait
                            ? fmt::format("this flag from {} to {} ordered nothing",
                                          name_of(site.flag.from), name_of(site.flag.to))
                            : "this barrier ordered nothing";
    } else {
      verdict.message = narrowed(trials, changes, id, site);
    }
    if (!verdict.message.empty()) found.needless.push_back(std::move(verdict));
  }
  return found;
}

}  // namespace kiln::emu::checker
