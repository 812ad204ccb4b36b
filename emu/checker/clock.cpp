#include "emu/checker/clock.h"

#include <algorithm>

namespace kiln::emu::checker {
namespace {

using Foreign = Clock::Foreign;

bool includes(const Foreign& whole, const Foreign& part) {
  if (whole.size() < part.size()) return false;
  auto at = whole.begin();
  for (const auto& [agent, ticks] : part) {
    while (at != whole.end() && at->first < agent) ++at;
    if (at == whole.end() || at->first != agent) return false;
    Ticks raised = at->second;
    raise(raised, ticks);
    if (raised != at->second) return false;
  }
  return true;
}

Foreign merged(const Foreign& a, const Foreign& b) {
  Foreign result;
  result.reserve(std::max(a.size(), b.size()) + 1);
  auto at = a.begin();
  for (const auto& entry : b) {
    while (at != a.end() && at->first < entry.first) result.push_back(*at++);
    result.push_back(entry);
    if (at != a.end() && at->first == entry.first) raise(result.back().second, (at++)->second);
  }
  result.insert(result.end(), at, a.end());
  return result;
}

}  // namespace

void Clock::join_foreign(const Pooled<const Foreign>& other) {
  if (!foreign || includes(*other, *foreign)) {
    foreign = other;
  } else if (!includes(*foreign, *other)) {
    foreign = make_pooled<Foreign>(merged(*foreign, *other));
  }
}

Clock Clock::message(AgentId agent) const {
  const Foreign self{{agent, own}};
  return {.foreign = make_pooled<Foreign>(foreign ? merged(*foreign, self) : self)};
}

void Clock::receive(const Clock& message, AgentId self) {
  join(message);
  if (const Ticks* echoed = message.of(self)) raise(own, *echoed);
}

const Ticks* Clock::of(AgentId agent) const {
  if (!foreign) return nullptr;
  const auto at = std::ranges::lower_bound(*foreign, agent, {}, &Foreign::value_type::first);
  return at != foreign->end() && at->first == agent ? &at->second : nullptr;
}

}  // namespace kiln::emu::checker
