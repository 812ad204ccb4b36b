// The host's half of a source in the Ascend dialect.
#pragma once

#include "tools/compiler/preprocess.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

struct HostSide : Product {
  std::string image_symbol = {};  // where the object expects its kernels' image
};

HostSide compile_host_side(const std::string& path, const Options& options, Dialect dialect);

// For each instance of a template kernel that the object launches, a function that makes the same
// instance for the cores, spelt as C++. Only the host's compiler can tell which there are.
Arguments launched_instances(const HostSide& object);

}  // namespace kiln::compiler
