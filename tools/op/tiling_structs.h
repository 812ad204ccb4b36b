#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "tools/op/project.h"

namespace kiln::op {

// C++ for the kernel's plain struct of each BEGIN_TILING_DATA_DEF that the operator has registered,
// apart from those that the library's kernel_tiling.h defines.
std::string tiling_structs_source(const Definition& definition, const Project& project);

}  // namespace kiln::op
