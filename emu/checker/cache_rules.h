// What a DataCache may hold, whatever it holds in this run. A line may stay from its first use
// until a `dcci` names it, and may leave at any time in between. So a load may read GM as early as
// that first use, and a store may write its whole line as late as that `dcci`, where it is judged.
#pragma once

#include "emu/checker/conflicts.h"

namespace kiln::emu::checker {

class CacheRules {
 public:
  void event(Context& context, Conflicts& conflicts, const CacheEvent& event);
  // One line's share of a load or store. True if the access has gained order.
  bool access(Context& context, Conflicts& conflicts, Arrival&& arrival);
  void end_block(Context& context, Conflicts& conflicts, const Origin& exit, Cycle cycle);
  // Judges the stores that nothing has written back.
  void settle(Context& context, Conflicts& conflicts);

  // The access that may have filled the line; null if this block has not used it.
  [[nodiscard]] const Event* fill_of(uint64_t line) const;
  [[nodiscard]] bool empty() const { return lines_.get() == nullptr || lines_.get()->empty(); }
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  struct Store {
    EventPtr event;
    ByteMask mask = 0;
    bool judged = false;
  };
  struct Line {
    EventPtr fill;
    uint64_t filled = 0;  // the serial of the last real fill
    bool used = false;
    ByteMask dirty = 0;
    std::vector<Store, PoolAllocator<Store>> stores;
  };

  static uint64_t digest_of(Context& context, const Region& region, const Line& line);
  static void judge(Context& context, Conflicts& conflicts, uint64_t address, Line& line,
                    Tick flushed, uint64_t serial);
  void clean(Context& context, Conflicts& conflicts, CoreId core, uint64_t address);

  Shared<RadixMap<Line>> lines_;  // by their numbers
};

}  // namespace kiln::emu::checker
