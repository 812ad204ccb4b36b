#include "emu/model/buffer_name.h"

#include "emu/model/task.h"

namespace kiln::emu {

std::string buffer_name_in(const Task& task, const std::string& name, uint64_t address) {
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (stem != "arg" && !stem.ends_with(".arg") && !stem.ends_with('#')) return name;
  const isa::Signature& parameters = task.kernel.signature;
  for (size_t i = 0; i < std::min(parameters.size(), task.launch.arguments.size()); ++i) {
    if (task.launch.arguments[i].bits == address && !parameters[i].name.empty()) {
      return parameters[i].name;
    }
  }
  return name;
}

}  // namespace kiln::emu
