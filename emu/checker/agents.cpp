#include "emu/checker/agents.h"

#include <algorithm>
#include <set>

#include "emu/model/task.h"

namespace kiln::emu::checker {

std::shared_ptr<const Agents::Latest> Agents::latest_of(const std::vector<TaskId>& edges) const {
  Latest latest;
  std::set<const Latest*> taken;
  for (const TaskId edge : edges) {
    const Ancestry& source = ancestry(edge);
    latest.emplace_back(source.chain, edge);
    if (!source.follows || !taken.insert(source.follows.get()).second) continue;
    for (const auto& entry : *source.follows) {
      if (!has_ended(entry.second)) latest.push_back(entry);
    }
  }
  std::ranges::sort(latest, std::greater{});
  const auto older = std::ranges::unique(latest, {}, &Latest::value_type::first);
  latest.erase(older.begin(), older.end());
  std::ranges::reverse(latest);
  return std::make_shared<Latest>(std::move(latest));
}

void Agents::launch(const Task& task) {
  std::vector<TaskId> edges = task.launch.after;
  std::erase_if(edges, [&](TaskId edge) { return has_ended(edge); });
  Ancestry next{.chain = task.id};
  const auto parent =
      std::ranges::find_if(edges, [&](TaskId edge) { return !ancestry(edge).continued; });
  if (parent != edges.end()) {
    tasks_[*parent - first_task_].continued = true;
    next.chain = ancestry(*parent).chain;
  }
  if (edges.size() == 1 && parent != edges.end()) {
    next.follows = ancestry(*parent).follows;
  } else if (edges.size() > 1 && edges == last_edges_) {
    next.follows = ancestry(task.id - 1).follows;
  } else if (!edges.empty()) {
    next.follows = latest_of(edges);
  }
  last_edges_ = std::move(edges);
  tasks_.push(std::move(next));
}

void Agents::end_task(TaskId task) {
  tasks_[task - first_task_].launched_at_end = launched();
  while (!idle() && has_ended(first_running_)) ++first_running_;
}

AgentId Agents::begin(TaskId task, uint32_t block) {
  agents_.push({task, block});
  return first_agent_ + static_cast<AgentId>(agents_.size() - 1);
}

void Agents::retire() {
  for (; !tasks_.empty() && tasks_[0].launched_at_end <= first_running_; ++first_task_)
    tasks_.pop();
  for (; !agents_.empty() && agents_[0].task < first_task_; ++first_agent_) agents_.pop();
}

bool Agents::has_ended(TaskId task) const {
  return task < first_task_ || ancestry(task).launched_at_end != kNotEnded;
}

bool Agents::precedes(TaskId earlier, TaskId later) const {
  if (earlier >= later) return false;
  if (earlier < first_task_) return true;
  const Ancestry& first = ancestry(earlier);
  const Ancestry& second = ancestry(later);
  if (first.launched_at_end <= later || first.chain == second.chain) return true;
  if (!second.follows) return false;
  const auto latest =
      std::ranges::lower_bound(*second.follows, first.chain, {}, &Latest::value_type::first);
  return latest != second.follows->end() && latest->first == first.chain &&
         latest->second >= earlier;
}

bool Agents::starts_after(AgentId agent, const Stamp& stamp) const {
  const TaskId task = (*this)[agent].task;
  return stamp.agent == kHost ? task >= stamp.tick : precedes((*this)[stamp.agent].task, task);
}

bool Agents::knows_other(AgentId agent, const Clock& clock, const Stamp& stamp) const {
  if (retired(stamp)) return true;
  if (agent == kHost) return has_ended((*this)[stamp.agent].task);
  if (starts_after(agent, stamp)) return true;
  if (!clock.foreign) return false;
  const Ticks* ticks = clock.of(stamp.agent);
  if (ticks != nullptr && (*ticks)[stamp.lane] >= stamp.tick) return true;
  return std::ranges::any_of(*clock.foreign,
                             [&](const auto& entry) { return starts_after(entry.first, stamp); });
}

}  // namespace kiln::emu::checker
