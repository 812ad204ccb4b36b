#include "emu/checker/all_core_barriers.h"

#include <fmt/core.h>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMeetingsKept = 32;

}  // namespace

void AllCoreBarriers::meet(Context& context, const Command& set) {
  const TaskId task = set.origin.task;
  if (!judged_.insert(task).second) return;
  Machine& machine = *context.machine;
  const Launch& launch = machine.task(task).launch;
  const Meeting mine{set.origin, launch.kind, launch.device, launch.blocks};
  const unsigned clusters = machine.chip().ai_cores;
  for (const Meeting& other : recent_) {
    const bool share_cores =
        other.kind == mine.kind || other.kind == KernelKind::mix || mine.kind == KernelKind::mix;
    if (other.device != mine.device || !share_cores ||
        context.agents.precedes(other.origin.task, task) ||
        context.agents.precedes(task, other.origin.task)) {
      continue;
    }
    const bool by_aivs = other.kind == KernelKind::aiv || mine.kind == KernelKind::aiv;
    const auto cores_of = [&](const Meeting& one) {
      return by_aivs && one.kind == KernelKind::mix ? 2 * one.blocks : one.blocks;
    };
    const unsigned needed = cores_of(mine) + cores_of(other);
    const unsigned there = by_aivs ? 2 * clusters : clusters;
    if (needed <= there || mine.blocks == 1 || other.blocks == 1) continue;
    machine.report(
        {.kind = FindingKind::deadlock,
         .message =
             fmt::format("possible deadlock: two unordered launches with an all-core barrier "
                         "need {} of {} cores",
                         needed, there),
         .fix = "add `__schedmode__(1)` to the kernel, so that a launch takes all of its cores at "
                "once; or run one launch after the other",
         .sites = {{mine.origin, fmt::format("{} blocks meet here", mine.blocks)},
                   {other.origin, fmt::format("and so do {} of another launch", other.blocks)}},
         .notes = {"each can get a part of the cores, and then both wait for ever"},
         .cycle = set.issued});
  }
  if (recent_.size() == kMeetingsKept) recent_.erase(recent_.begin());
  recent_.push_back(mine);
}

}  // namespace kiln::emu::checker
