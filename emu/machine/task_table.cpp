#include "emu/machine/task_table.h"

#include <utility>

#include "emu/cpu/program.h"

namespace kiln::emu {

TaskTable::TaskTable() = default;
TaskTable::~TaskTable() = default;

Program& TaskTable::load(const linker::ImagePtr& image, const Profile& chip) {
  std::unique_ptr<Program>& program = programs_[image.get()];
  if (!program) program = std::make_unique<Program>(image, chip);
  return *program;
}

const Task& TaskTable::add(Task task, const Program& program, SyncMode sync) {
  for (; slot_of_.size() > task.id; slot_of_.pop_back()) {
    if (!slots_[slot_of_.back()]->is_retired) free_slots_.push_back(slot_of_.back());
  }
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<Slot>(slots_.size()));
    slots_.emplace_back();
  }
  const Slot slot = slot_of_.emplace_back(free_slots_.back());
  free_slots_.pop_back();
  slots_[slot] = std::make_unique<Entry>(Entry{&program, sync, std::move(task)});
  return slots_[slot]->task;
}

void TaskTable::retire(TaskId id) {
  Slot& slot = slot_of_.at(id);
  Entry& entry = *slots_[slot];
  Launch& launch = entry.task.launch;
  launch.arguments = std::vector<Argument>();
  launch.after = std::vector<TaskId>();
  entry.is_retired = true;
  const Likeness likeness{entry.program, launch.kernel, launch.name,
                          launch.kind,   launch.blocks, launch.device};
  const Slot shared = retired_.try_emplace(likeness, slot).first->second;
  if (shared != slot) free_slots_.push_back(std::exchange(slot, shared));
}

}  // namespace kiln::emu
