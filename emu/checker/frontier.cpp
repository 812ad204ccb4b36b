#include "emu/checker/frontier.h"

#include <algorithm>

namespace kiln::emu::checker {

void Frontier::add(Stamp stamp) {
  constexpr size_t kMostLanes = 256;
  if (!is_known_) return;
  if (stamps_.size() == kMostLanes) return give_up();
  const auto same_lane = std::ranges::find_if(stamps_, [&](const Stamp& old) {
    return old.agent == stamp.agent && old.lane == stamp.lane;
  });
  if (same_lane == stamps_.end()) return stamps_.push_back(stamp);
  stamp.tick = std::max(stamp.tick, same_lane->tick);
  *same_lane = stamps_.back();
  stamps_.back() = stamp;
}

bool Frontier::precedes(const Agents& agents, const Event& event) const {
  return is_known_ && std::all_of(stamps_.rbegin(), stamps_.rend(),
                                  [&](const Stamp& stamp) { return agents.knows(event, stamp); });
}

void Frontier::retire(const Agents& agents) {
  std::erase_if(stamps_, [&](const Stamp& stamp) { return agents.retired(stamp); });
}

}  // namespace kiln::emu::checker
