#include "emu/machine/stuck.h"

#include <fmt/core.h>

#include "emu/machine/chip.h"
#include "emu/machine/spin.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

constexpr size_t kMaxSites = 12;

struct Waiter {
  Site site;
  int rank = 0;  // waits that only follow from others come last
  unsigned others = 0;
};

std::string tally(const Signal& signal) {
  return fmt::format("this is wait {}, after {} set{}", signal.waits + 1, signal.sets,
                     signal.sets == 1 ? "" : "s");
}

template <class Body, class Matches>
const Command* find_queued(const PipeState& pipe, Matches matches) {
  for (const CommandPtr& command : pipe.queue) {
    const Body* body = std::get_if<Body>(&command->body);
    if (body != nullptr && matches(*body)) return command.get();
  }
  return nullptr;
}

// Why the set that would end a flag wait has not come.
std::string missing_set(const CoreState& core, EventFlag flag) {
  const auto same = [&](const SetFlag& set) { return set.flag == flag; };
  if (find_queued<SetFlag>(core.pipe(flag.from), same) != nullptr) {
    return fmt::format("its set is queued on {}, which is blocked too", name_of(flag.from));
  }
  return core.status == ScalarStatus::draining ? "the kernel has returned without setting it"
                                               : "no set has been issued";
}

// Which of the cores that could raise a counter have ended, or have set and wait for the rest.
std::string missing_signal(const Chip& chip, CoreId waiter, unsigned counter) {
  std::string text;
  const Signal& signal = chip.state.cores[waiter].counters[counter];
  const TaskId task = chip.state.cores[waiter].block.task;
  if (signal.sets > 0 && chip.state.cores[signal.last_set.core].status == ScalarStatus::idle) {
    text +=
        fmt::format("; the setter {} has exited", chip.profile->core_name(signal.last_set.core));
  }
  unsigned unanswered = 0;
  for (const CoreState& core : chip.state.cores) {
    unanswered += std::ranges::any_of(core.cross_sets, [&](const CommandPtr& set) {
      return set->origin.task == task && std::get<CrossSet>(set->body).id == counter;
    });
  }
  if (unanswered > 0) {
    text += fmt::format("; {} of the cores that must all set it {} done so", unanswered,
                        unanswered == 1 ? "has" : "have");
  }
  const uint32_t unplaced =
      chip.tasks[task].launch.blocks - chip.state.progress_of(task).next_block;
  if (unplaced > 0) text += fmt::format("; {} blocks cannot start for want of a core", unplaced);
  return text;
}

Waiter waiter_of(const Chip& chip, const Command& command) {
  const Origin& origin = command.origin;
  Waiter waiter{{origin, describe_wait(chip.state, command)}};
  const CoreState& core = chip.state.cores[origin.core];
  if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    waiter.site.note += "; " + missing_set(core, wait->flag);
    // Of a cycle of waits, the first in program order is the one that lacks its set.
    for (const PipeState& pipe : core.pipes) {
      if (!pipe.queue.empty() && pipe.queue.front()->sequence < command.sequence) waiter.rank = 1;
    }
  } else if (const auto* cross = std::get_if<CrossWait>(&command.body)) {
    waiter.site.note += missing_signal(chip, origin.core, cross->counter);
  } else if (std::holds_alternative<Barrier>(command.body)) {
    waiter.rank = 2;
  }
  return waiter;
}

std::vector<Waiter> find_waiters(const Chip& chip) {
  std::vector<Waiter> waiters;
  const auto add = [&](Waiter waiter) {
    for (Waiter& known : waiters) {
      const Origin& origin = known.site.origin;
      if (origin.pc == waiter.site.origin.pc && origin.stack == waiter.site.origin.stack) {
        ++known.others;
        return;
      }
    }
    waiters.push_back(std::move(waiter));
  };
  for (CoreId id = 0; id < chip.core_count(); ++id) {
    const CoreState& core = chip.state.cores[id];
    if (core.status == ScalarStatus::idle) continue;
    if (is_spinning(core)) {
      const Origin origin =
          core.spin.last_read.pc != 0 ? core.spin.last_read : chip.scalar_origin(id, core.spin.pc);
      add({{origin, core.spin.last_read.pc != 0
                        ? "polls a value that nothing is left to change"
                        : "loops for ever: each pass leaves registers and memory as they were"}});
      continue;
    }
    for (const PipeState& pipe : core.pipes) {
      if (!pipe.queue.empty()) add(waiter_of(chip, *pipe.queue.front()));
    }
  }
  std::ranges::stable_sort(waiters, {}, &Waiter::rank);
  return waiters;
}

std::string activity_of(const MachineState& state, const CoreState& core) {
  if (is_spinning(core)) return "polls";
  switch (core.status) {
    case ScalarStatus::syncing:
      if (core.pipe(Pipe::s).queue.empty()) return "runs";
      return describe_wait(state, *core.pipe(Pipe::s).queue.front());
    case ScalarStatus::queue_full:
      return fmt::format("waits for room in the queue of {}", name_of(core.full_pipe));
    case ScalarStatus::ordering:
      return "waits for an earlier command that it depends on";
    case ScalarStatus::draining:
      return "has returned, and waits for its pipes";
    case ScalarStatus::faulted:
      return "has faulted";
    default:
      return "runs";
  }
}

}  // namespace

std::vector<CorePosition> positions_of(const Chip& chip) {
  std::vector<CorePosition> positions;
  for (CoreId id = 0; id < chip.core_count(); ++id) {
    const CoreState& core = chip.state.cores[id];
    if (core.status == ScalarStatus::idle) continue;
    const bool in_last = core.status == ScalarStatus::syncing ||
                         core.status == ScalarStatus::queue_full || core.pc == memory_map::kExit;
    positions.push_back({chip.scalar_origin(id, in_last ? core.last_pc : core.pc), core.block,
                         activity_of(chip.state, core)});
  }
  return positions;
}

std::string describe_wait(const MachineState& state, const Command& command) {
  const CoreState& core = state.cores[command.origin.core];
  if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    return fmt::format("waits for flag {}>{} id {} ({})", name_of(wait->flag.from),
                       name_of(wait->flag.to), wait->flag.id, tally(core.flag(wait->flag)));
  }
  if (const auto* wait = std::get_if<CrossWait>(&command.body)) {
    if (wait->counter == kCollectiveCounter && kind_of(command.origin.core) == CoreKind::aiv) {
      return "waits for every device to join the collective";
    }
    const bool paired = wait->counter >= kCrossIds;
    return fmt::format("waits for cross-core id {}{} ({})",
                       wait->counter - (paired ? kCrossIds : 0), paired ? " in mode 4" : "",
                       tally(core.counters[wait->counter]));
  }
  if (const auto* lock = std::get_if<Lock>(&command.body)) {
    return fmt::format("waits for mutex {} (this is lock {}, after {} unlocks)", lock->id,
                       lock->turn + 1, core.mutexes[lock->id].unlocks_done);
  }
  if (std::holds_alternative<Barrier>(command.body)) return "waits for earlier work to finish";
  if (core.pipe(command.origin.pipe).blocked_on == StallReason::unit_flag) {
    return command.origin.pipe == Pipe::m ? "waits for Fixpipe to clear the unit flag"
                                          : "waits for a matrix multiply to set the unit flag";
  }
  return "waits for an earlier command that it depends on";
}

void abort_deadlocked(Chip& chip) {
  Finding finding{.kind = FindingKind::deadlock, .message = "nothing can progress"};
  const std::vector<Waiter> waiters = find_waiters(chip);
  for (const Waiter& waiter : std::span(waiters).first(std::min(waiters.size(), kMaxSites))) {
    Site& site = finding.sites.emplace_back(waiter.site);
    if (waiter.others > 0) site.note += fmt::format("; so do {} more cores", waiter.others);
  }
  if (!waiters.empty()) {
    const Site& first = waiters.front().site;
    finding.message += fmt::format(": {} of {} {}", name_of(first.origin.pipe),
                                   chip.profile->core_name(first.origin.core), first.note);
    finding.fix =
        is_spinning(chip.state.cores[first.origin.core])
            ? "give the loop a way out: another core must write and flush the polled word, and "
              "the loop needs a `dcci` before each read"
            : "make sets and waits match in number on every path; a wait at the top of a loop "
              "needs a set before the loop, and a last wait after it";
  }
  chip.abort(Stop::deadlock, std::move(finding));
}

void abort_over_budget(Chip& chip, CoreId first) {
  Finding finding{
      .kind = FindingKind::budget,
      .message = fmt::format("the kernel has not ended after {} cycles", chip.options.max_cycles),
      .fix = "check the loop bounds and the arguments, or raise --max-cycles"};
  for (CoreId id = first; id < chip.core_count() && finding.sites.empty(); ++id) {
    const CoreState& core = chip.state.cores[id];
    if (core.status == ScalarStatus::idle) continue;
    finding.sites.push_back({chip.scalar_origin(id, core.last_pc), "had got this far"});
  }
  if (finding.sites.empty() && chip.state.first_open_task < chip.tasks.size()) {
    const Task& task = chip.tasks[chip.state.first_open_task];
    const bool vector = task.launch.kind == KernelKind::aiv;
    const auto core = static_cast<CoreId>(task.launch.device * chip.profile->cores_per_device() +
                                          (vector ? 1 : 0));
    const uint64_t entry = vector ? task.kernel.aiv_entry : task.kernel.aic_entry;
    finding.sites.push_back({{entry, task.id, 0, core}, "had not started"});
  }
  chip.abort(Stop::budget, std::move(finding));
}

}  // namespace kiln::emu
