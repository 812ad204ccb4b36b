#include "emu/machine/task_table.h"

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
  entries_.resize(task.id);
  return entries_.emplace_back(Entry{&program, sync, std::move(task)}).task;
}

void TaskTable::retire(TaskId id) {
  Launch& launch = entries_.at(id).task.launch;
  launch.arguments = std::vector<Argument>();
  launch.after = std::vector<TaskId>();
}

}  // namespace kiln::emu
