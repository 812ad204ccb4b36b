// What has been launched, and the programs that it runs. None of it changes as the machine runs.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "emu/model/options.h"
#include "emu/model/task.h"

namespace kiln::emu {

class Program;
struct Profile;

class TaskTable {
 public:
  TaskTable();
  ~TaskTable();

  Program& load(const linker::ImagePtr& image, const Profile& chip);
  // Drops any tasks from `task.id` on: a restored state has forgotten them.
  const Task& add(Task task, const Program& program, SyncMode sync);
  void retire(TaskId id);

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] const Task& operator[](TaskId id) const { return entries_[id].task; }
  [[nodiscard]] const Task& at(TaskId id) const { return entries_.at(id).task; }
  [[nodiscard]] const Program& program(TaskId id) const { return *entries_[id].program; }
  [[nodiscard]] SyncMode sync_mode(TaskId id) const { return entries_[id].sync; }

 private:
  struct Entry {
    const Program* program = nullptr;
    SyncMode sync = SyncMode::manual;
    Task task;
  };

  std::deque<Entry> entries_;
  std::unordered_map<const linker::Image*, std::unique_ptr<Program>> programs_;
};

}  // namespace kiln::emu
