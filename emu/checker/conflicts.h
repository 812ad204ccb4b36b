// Compares each access with the history of its memory: races, and what a DataCache adds to them.
#pragma once

#include <unordered_map>

#include "emu/checker/context.h"
#include "emu/checker/gm_history.h"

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

class Conflicts {
 public:
  explicit Conflicts(size_t cores) : on_chip_(cores) {}

  // An event adds each of its accesses, then calls judge(). True if the learner's clock grew.
  bool add(Context& context, Arrival&& arrival);
  // `completing` is the event's command, if memory holds the bytes that it is about to work on.
  void judge(Context& context, const Command* completing = nullptr);
  // Only lets the compiler order the access.
  bool supply_order(Context& context, const Arrival& arrival);
  // A cached store that is in the history already has now been written back.
  void mark_flushed(Context& context, const Region& line, const Event& store, Tick flushed,
                    uint64_t serial);

  uint64_t next_serial() { return ++serial_; }
  void forget_gm() { gm_.clear(); }
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  struct Suspect {
    Region region;
    Entry entry;
    Arrival arrival;
    ByteMask shared = 0;
    ByteMask held = 0;
  };

  History* history_of(Context& context, const Region& region, AgentId agent);
  bool compare(Context& context, Cell& cell, const Arrival& arrival);

  OnChip<History> on_chip_;
  std::unordered_map<uint32_t, Shared<GmHistory>> gm_;  // by buffer
  std::vector<Suspect> suspects_;
  uint64_t serial_ = 0;
};

}  // namespace kiln::emu::checker
