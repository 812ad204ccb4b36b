// What an operator's repository tells the vendor's build about it. Kiln runs no CMake,
// but reads the commands and the table that hold those options.
#pragma once

#include "tools/op/repository.h"

namespace kiln::op {

struct BuildOptions {
  std::string kernel_file;  // below op_kernel/; empty unless the build names one
  std::vector<std::string> defines;
  bool auto_sync = true;
  bool flushes_at_exit = true;  // the DataCache
  // Whether the build generates the C wrapper. That one keeps a place in the tiling context for an
  // optional tensor that is left out; under a hand-written one, the later tensors move up, and a
  // float attribute may be a double.
  bool generates_wrapper = true;
};

// For the operator `type` in `folder`, on a chip such as "ascend910b". Throws InputError if the
// repository's table is damaged.
BuildOptions read_build_options(const Path& folder, const std::string& type,
                                const std::string& soc);

}  // namespace kiln::op
