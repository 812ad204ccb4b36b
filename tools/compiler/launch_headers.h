// The headers that the vendor's CMake rules generate for launching kernels from plain C++.
#pragma once

#include <string>

namespace kiln::compiler {

// Writes FOLDER/aclrtlaunch_NAME.h for each kernel whose launcher the host object defines.
void write_launch_headers(const std::string& object, const std::string& folder);

}  // namespace kiln::compiler
