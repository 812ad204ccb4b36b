// Decides what is wrong with each pair that the conflict search (conflicts.h) could not order, and
// how grave it is.
#pragma once

#include <map>

#include "emu/checker/context.h"
#include "emu/checker/history.h"

namespace kiln::emu::checker {

// An access on its way into the history.
struct Arrival {
  Region region;
  Entry entry;
  // Set if the access may still gain order: by polling, or from the compiler.
  Event* learner = nullptr;
  // For a cached access: when its line may have been filled, the serial of the fill in this run,
  // and all the dirty bytes of the line.
  const Event* fill = nullptr;
  uint64_t filled = UINT64_MAX;
  ByteMask dirty = 0;
};

struct Suspect {
  Region region;  // of the earlier access
  Entry entry;
  Arrival arrival;
  ByteMask shared = 0;  // by the two
  ByteMask held = 0;    // by the earlier
};

class Suspects {
 public:
  void add(Suspect suspect) { waiting_.push_back(std::move(suspect)); }
  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  // `completing` is as for Conflicts::judge.
  void judge(Context& context, const Command* completing);

  // Something reads what the load brought on chip.
  void note_read(Context& context, const Event& load);
  [[nodiscard]] bool has_unread_loads() const { return !unread_loads_.empty(); }
  void end_block(AgentId agent);

 private:
  void judge_read(Context& context, const Suspect& suspect);

  std::vector<Suspect> waiting_;
  // Races that are only warnings so far, by the agent and tick of the load that nothing has read.
  std::multimap<std::pair<AgentId, Tick>, Suspect> unread_loads_;
};

}  // namespace kiln::emu::checker
