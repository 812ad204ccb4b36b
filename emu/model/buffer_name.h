#pragma once

#include <cstdint>
#include <string>

namespace kiln::emu {

struct Task;

// What findings call a GM buffer. One that only has a number, such as "arg4" or "aclrtMalloc#2",
// takes the name of the parameter through which the task got its address.
std::string buffer_name_in(const Task& task, const std::string& name, uint64_t address);

}  // namespace kiln::emu
