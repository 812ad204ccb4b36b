// Who runs what, and which tasks follow which. A task follows those that its `after` edges lead
// from, and those that had ended when it was launched.
#pragma once

#include "emu/checker/clock.h"
#include "emu/model/ring.h"

namespace kiln::emu {
struct Task;
}

namespace kiln::emu::checker {

class Agents {
 public:
  struct Agent {
    TaskId task = 0;
    uint32_t block = 0;
    bool ended = false;
    bool signalled = false;  // has set a cross-core flag
  };

  void launch(const Task& task);
  void end_task(TaskId task);
  AgentId begin(TaskId task, uint32_t block);
  void end(AgentId agent) { agents_[agent - first_agent_].ended = true; }
  void note_signal(AgentId agent) { agents_[agent - first_agent_].signalled = true; }

  // Forgets the tasks that everything still to run follows. Their accesses are then retired: they
  // can conflict with nothing.
  void retire();
  [[nodiscard]] bool retired(const Stamp& stamp) const {
    return stamp.agent == kHost ? stamp.tick <= first_task_ && first_task_ > 0
                                : stamp.agent < first_agent_;
  }

  [[nodiscard]] const Agent& operator[](AgentId agent) const {
    static constexpr Agent kHostOrRetired{.ended = true};
    return agent < first_agent_ ? kHostOrRetired : agents_[agent - first_agent_];
  }
  [[nodiscard]] bool idle() const { return first_running_ == launched(); }
  [[nodiscard]] bool has_ended(TaskId task) const;
  [[nodiscard]] bool precedes(TaskId earlier, TaskId later) const;
  [[nodiscard]] Stamp host_stamp() const { return {kHost, launched()}; }

  // Whether the stamped work is complete before anything that `agent` does with this clock.
  [[nodiscard]] bool knows(AgentId agent, const Clock& clock, const Stamp& stamp) const {
    if (stamp.agent == agent) return agent == kHost || clock.own[stamp.lane] >= stamp.tick;
    return knows_other(agent, clock, stamp);
  }
  [[nodiscard]] bool knows(const Event& event, const Stamp& stamp) const {
    return knows(event.stamp.agent, event.clock, stamp);
  }

 private:
  // Tasks form chains, such as the launches of one stream, each named by its first task. To follow
  // a task is to follow all before it in its chain, so one task for each chain says it all.
  using Latest = std::vector<std::pair<TaskId, TaskId>>;  // chain and task, sorted
  static constexpr TaskId kNotEnded = UINT32_MAX;

  struct Ancestry {
    TaskId chain = 0;
    TaskId launched_at_end = kNotEnded;  // every task from this one on follows it
    bool continued = false;              // is not the last of its chain
    std::shared_ptr<const Latest> follows = {};
  };

  [[nodiscard]] TaskId launched() const { return first_task_ + static_cast<TaskId>(tasks_.size()); }
  [[nodiscard]] const Ancestry& ancestry(TaskId task) const { return tasks_[task - first_task_]; }
  [[nodiscard]] std::shared_ptr<const Latest> latest_of(const std::vector<TaskId>& edges) const;
  [[nodiscard]] bool knows_other(AgentId agent, const Clock& clock, const Stamp& stamp) const;
  [[nodiscard]] bool starts_after(AgentId agent, const Stamp& stamp) const;

  Ring<Agent> agents_;
  Ring<Ancestry> tasks_;
  AgentId first_agent_ = kHost + 1;
  TaskId first_task_ = 0;
  TaskId first_running_ = 0;
  std::vector<TaskId> last_edges_;  // of the latest launch; the tasks of a layer all have the same
};

}  // namespace kiln::emu::checker
