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
  return entries_.emplace_back(std::make_shared<Entry>(Entry{&program, sync, std::move(task)}))
      ->task;
}

void TaskTable::retire(TaskId id) {
  std::shared_ptr<Entry>& entry = entries_.at(id);
  Launch& launch = entry->task.launch;
  launch.arguments = std::vector<Argument>();
  launch.after = std::vector<TaskId>();
  const Likeness likeness{entry->program, launch.kernel, launch.name,
                          launch.kind,    launch.blocks, launch.device};
  entry = retired_.try_emplace(likeness, entry).first->second;
}

}  // namespace kiln::emu
