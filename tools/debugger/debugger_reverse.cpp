// Backward motion: restore a snapshot, replay while taking notes, then replay to the last note.
#include <algorithm>
#include <utility>

#include "tools/debugger/debugger.h"

namespace kiln::debugger {

void Debugger::rewind(uint64_t tick) {
  history_->rewind(tick);
  for (Trail& trail : trails_) {
    while (!trail.visits.empty() && trail.visits.back().tick > history_->now().tick)
      trail.visits.pop_back();
    trail.complete_after = std::min(trail.complete_after, history_->now().tick);
  }
}

void Debugger::go_to(const emu::Moment& moment) {
  const emu::Moment now = history_->now();
  if (moment.tick < now.tick ||
      (moment.tick == now.tick && moment.end_of_cycle != now.end_of_cycle)) {
    rewind(moment.tick);
  }
  motion_ = {};
  news_ = {};
  history_->replay_to(moment);
}

// The last hits after `floor` that lie behind `present`. An access at that very tick has happened,
// but an instruction there has not. Leaves the machine anywhere in between.
Halt Debugger::find_last_hit(uint64_t floor, uint64_t present) {
  Halt halt;
  for (uint64_t end = present; end > floor && halt.hits.empty();) {
    if (wants_interrupt && wants_interrupt()) {
      go_to({end});
      halt.interrupted = true;
      break;
    }
    rewind(end - 1);
    const uint64_t start = history_->now().tick;
    begin({.watches = true});
    while (history_->now().tick < end && history_->state() == emu::Stop::paused) {
      history_->pause_at(end);
      advance(emu::kNever);
      std::vector<Hit> hits = confirmed_hits(halt);
      std::erase_if(hits, [&](const Hit& hit) {
        const bool is_code = hit.breakpoint.kind == Breakpoint::Kind::code;
        return hit.tick < floor || hit.tick > end || (is_code && hit.tick == present);
      });
      if (!hits.empty()) halt.hits = std::move(hits);
    }
    end = start;
  }
  motion_ = {};
  return halt;
}

Halt Debugger::go_back(uint64_t floor, uint64_t present) {
  const auto is_enabled = [](const auto& entry) { return entry.second.enabled; };
  Halt halt;
  while (std::ranges::any_of(breakpoints, is_enabled) && halt.hits.empty()) {
    halt = find_last_hit(floor, present);
    if (halt.hits.empty()) break;
    std::erase_if(halt.hits,
                  [last = halt.hits.back().tick](const Hit& hit) { return hit.tick != last; });
    // An access is undone: the machine stops at the last pause before it.
    const uint64_t tick = halt.hits[0].tick;
    uint64_t goal = tick;
    const bool undoes = halt.hits[0].breakpoint.watches_memory();
    do {
      go_to({undoes ? --goal : goal});
    } while (undoes && history_->now().tick >= tick && goal > history_->first_tick());
    present = history_->now().tick;
    for (Hit& hit : halt.hits) std::swap(hit.before, hit.after);
    count_hits(halt);
  }
  if (halt.hits.empty() && !halt.interrupted) {
    go_to({floor});
    halt.arrived = true;
  }
  halt.state = history_->state();
  settle_selection();
  return halt;
}

Halt Debugger::reverse_resume() {
  Halt halt = go_back(history_->first_tick(), history_->now().tick);
  halt.at_history_start = std::exchange(halt.arrived, false);
  return halt;
}

Halt Debugger::reverse_to_issue(const emu::Origin& site) {
  if (site.core == emu::kNoCore) return {.state = history_->state(), .note = "The host did that."};
  // In a loop, the scalar unit may have issued the instruction again since.
  std::set<emu::Cycle> later_issues;
  for (const emu::CommandPtr& command : look().core(site.core).pipe(site.pipe).queue) {
    if (command->origin == site && command->payload() != nullptr)
      later_issues.insert(command->issued);
  }
  const auto is_same_call = [&](CoreId core) { return look().origin(core).stack == site.stack; };
  const Breakpoint goal{.addresses = {site.pc},
                        .image = look().image(site.task),
                        .core = site.core,
                        .condition = is_same_call,
                        .ignore = later_issues.size()};
  auto users = std::exchange(breakpoints, {{0, goal}});
  Halt halt = reverse_resume();
  breakpoints = std::move(users);
  halt.hits.clear();
  return halt;
}

Halt Debugger::reverse_step(Stride stride) {
  const uint64_t present = history_->now().tick, first = history_->first_tick();
  const CoreId core = selected;
  const emu::Origin start = look().origin(core);
  const size_t depth = look().user_frames(start).size();
  const size_t calls = machine().call_stack(start.stack).size();
  // The instruction that the core is at has been heard of, but has not run.
  bool skips_one = look().core(core).announced && !look().has_returned(core);

  std::optional<uint64_t> goal;
  Frames line;
  // Takes the instructions newest first, and says when it has seen enough.
  const auto consider = [&](const Visit& visit) {
    if (std::exchange(skips_one, false)) return false;
    if (stride == Stride::instruction || stride == Stride::over_instruction) {
      if (stride == Stride::instruction || machine().call_stack(visit.origin.stack).size() <= calls)
        goal = visit.tick;
      return goal.has_value();
    }
    const Frames frames = look().user_frames(visit.origin);
    if (stride != Stride::line && frames.size() > (goal ? line.size() : depth)) return false;
    if (stride == Stride::finish && frames.size() == depth) return false;
    if (goal && !same_line(line, frames)) return true;
    goal = visit.tick;
    line = frames;
    return stride == Stride::finish;
  };
  for (uint64_t end = present;;) {
    const Trail& trail = trails_[core];
    const auto is_enough = [&](const Visit& visit) {
      return visit.tick <= end && visit.tick >= first && consider(visit);
    };
    if (std::any_of(trail.visits.rbegin(), trail.visits.rend(), is_enough)) break;
    end = trail.complete_after;
    if (end == 0 || end <= first) break;
    rewind(end - 1);
    go_to({end});
  }
  Halt halt = go_back(goal.value_or(first), present);
  if (!goal) halt.at_history_start = std::exchange(halt.arrived, false);
  return halt;
}

std::optional<Hit> Debugger::last_write(Breakpoint watch) {
  const emu::Moment present = history_->now();
  watch.ignores_cached_stores = true;
  auto users = std::exchange(breakpoints, {{0, watch}});
  const Halt halt = find_last_hit(history_->first_tick(), present.tick);
  breakpoints = std::move(users);
  go_to(present);
  if (halt.hits.empty()) return std::nullopt;
  return halt.hits.back();
}

}  // namespace kiln::debugger
