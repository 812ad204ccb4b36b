// Blocks that meet at a barrier of all cores must all be running at once. Two such launches with no
// order between them can each get a part of the cores, and then both wait for ever.
#pragma once

#include <set>

#include "emu/checker/context.h"

namespace kiln::emu::checker {

class AllCoreBarriers {
 public:
  // The task starts only when all of its blocks can, so it never holds just a part of the cores.
  void note_whole_start(TaskId task) { judged_.insert(task); }
  // For each cross-core set in mode 0.
  void meet(Context& context, const Command& set);
  void end_task(TaskId task) { judged_.erase(task); }

 private:
  struct Meeting {
    Origin origin;
    KernelKind kind = KernelKind::aiv;
    unsigned device = 0;
    uint32_t blocks = 0;
  };

  std::set<TaskId> judged_;
  std::vector<Meeting> recent_;
};

}  // namespace kiln::emu::checker
