// What has been launched, and the programs that it runs. None of it changes as the machine runs.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <tuple>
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
  // Retired tasks that differ only in id, arguments and `after` become one, with none of those.
  void retire(TaskId id);

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] const Task& operator[](TaskId id) const { return entries_[id]->task; }
  [[nodiscard]] const Task& at(TaskId id) const { return entries_.at(id)->task; }
  [[nodiscard]] const Program& program(TaskId id) const { return *entries_[id]->program; }
  [[nodiscard]] SyncMode sync_mode(TaskId id) const { return entries_[id]->sync; }

 private:
  struct Entry {
    const Program* program = nullptr;
    SyncMode sync = SyncMode::manual;
    Task task;
  };

  // The program, the kernel and the launch's name, kind, blocks and device.
  using Likeness =
      std::tuple<const Program*, std::string, std::string, KernelKind, uint32_t, unsigned>;

  std::deque<std::shared_ptr<Entry>> entries_;
  std::map<Likeness, std::shared_ptr<Entry>> retired_;
  std::unordered_map<const linker::Image*, std::unique_ptr<Program>> programs_;
};

}  // namespace kiln::emu
