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

  [[nodiscard]] size_t size() const { return slot_of_.size(); }
  [[nodiscard]] const Task& operator[](TaskId id) const { return entry(id).task; }
  [[nodiscard]] const Task& at(TaskId id) const { return slots_[slot_of_.at(id)]->task; }
  [[nodiscard]] const Program& program(TaskId id) const { return *entry(id).program; }
  [[nodiscard]] SyncMode sync_mode(TaskId id) const { return entry(id).sync; }

 private:
  struct Entry {
    const Program* program = nullptr;
    SyncMode sync = SyncMode::manual;
    Task task;
    bool is_retired = false;
  };

  // The program, the kernel and the launch's name, kind, blocks and device.
  using Likeness =
      std::tuple<const Program*, std::string, std::string, KernelKind, uint32_t, unsigned>;

  using Slot = uint32_t;

  [[nodiscard]] const Entry& entry(TaskId id) const { return *slots_[slot_of_[id]]; }

  std::deque<Slot> slot_of_;  // by task: all that a retired one keeps for itself
  std::vector<std::unique_ptr<Entry>> slots_;
  std::vector<Slot> free_slots_;
  std::map<Likeness, Slot> retired_;
  std::unordered_map<const linker::Image*, std::unique_ptr<Program>> programs_;
};

}  // namespace kiln::emu
