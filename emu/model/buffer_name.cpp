#include "emu/model/buffer_name.h"

#include "emu/model/task.h"
#include "isa/support/text.h"

namespace kiln::emu {

std::string buffer_name_in(const Task& task, const std::string& name, uint64_t address) {
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (stem != "arg" && !stem.ends_with(".arg") && !stem.ends_with('#')) return name;
  const std::vector<std::string_view> parameters = split(task.kernel.signature, ' ');
  for (size_t i = 0; i < std::min(parameters.size(), task.launch.arguments.size()); ++i) {
    const std::string_view parameter = parameters[i].substr(0, parameters[i].rfind(':'));
    if (task.launch.arguments[i].bits == address && !parameter.empty())
      return std::string(parameter);
  }
  return name;
}

}  // namespace kiln::emu
