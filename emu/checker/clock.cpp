#include "emu/checker/clock.h"

#include <algorithm>

#include "emu/model/task.h"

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

void Clock::join_foreign(const std::shared_ptr<const Foreign>& other) {
  if (!foreign || includes(*other, *foreign)) {
    foreign = other;
  } else if (!includes(*foreign, *other)) {
    foreign = std::make_shared<Foreign>(merged(*foreign, *other));
  }
}

Clock Clock::message(AgentId agent) const {
  const Foreign self{{agent, own}};
  return {.foreign = std::make_shared<Foreign>(foreign ? merged(*foreign, self) : self)};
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

void Agents::launch(const Task& task) {
  Ancestry ancestry{.first = first_running_};
  for (const TaskId edge : task.launch.after) {
    ancestry.first = std::max(ancestry.first, tasks_[edge].first);
  }
  const auto precedes = [&](TaskId other) {
    return tasks_[other].ended || std::ranges::any_of(task.launch.after, [&](TaskId edge) {
             return edge == other || tasks_[edge].has(other);
           });
  };
  while (ancestry.first < tasks_.size() && precedes(ancestry.first)) ++ancestry.first;
  for (TaskId other = ancestry.first; other < tasks_.size(); ++other) {
    ancestry.rest.push_back(precedes(other));
  }
  tasks_.push_back(std::move(ancestry));
}

void Agents::end_task(TaskId task) {
  tasks_[task].ended = true;
  while (!idle() && tasks_[first_running_].ended) ++first_running_;
}

AgentId Agents::begin(TaskId task, uint32_t block) {
  agents_.push_back({task, block});
  return static_cast<AgentId>(agents_.size() - 1);
}

bool Agents::starts_after(AgentId agent, const Stamp& stamp) const {
  const TaskId task = agents_[agent].task;
  if (stamp.agent == kHost) return task >= stamp.tick;
  return tasks_[task].has(agents_[stamp.agent].task);
}

bool Agents::knows_other(AgentId agent, const Clock& clock, const Stamp& stamp) const {
  if (agent == kHost) return tasks_[agents_[stamp.agent].task].ended;
  if (starts_after(agent, stamp)) return true;
  if (!clock.foreign) return false;
  const Ticks* ticks = clock.of(stamp.agent);
  if (ticks != nullptr && (*ticks)[stamp.lane] >= stamp.tick) return true;
  return std::ranges::any_of(*clock.foreign,
                             [&](const auto& entry) { return starts_after(entry.first, stamp); });
}

}  // namespace kiln::emu::checker
