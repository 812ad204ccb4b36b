#include "tools/debugger/target.h"

#include <algorithm>

#include "emu/memory/storage.h"
#include "isa/support/error.h"
#include "tools/report/result.h"

namespace kiln::debugger {

std::vector<NamedBuffer> Target::buffers() {
  std::vector<NamedBuffer> all;
  for (const auto& [address, buffer] : subject().machine.storage_layout().buffers()) {
    all.push_back({buffer.name, address, buffer.bytes});
  }
  return all;
}

std::vector<linker::ImagePtr> Target::images() {
  const emu::Machine& machine = subject().machine;
  std::vector<linker::ImagePtr> all;
  for (emu::TaskId id = 0; id < machine.task_count(); ++id) {
    const linker::ImagePtr& image = machine.task(id).launch.image;
    if (std::ranges::find(all, image) == all.end()) all.push_back(image);
  }
  return all;
}

int Target::deliver(emu::Stop stop) {
  return report::summarise(subject().machine, stop, policy()).exit_status();
}

void Target::restart() { throw InputError("Only the host program can start this kernel again."); }

}  // namespace kiln::debugger
