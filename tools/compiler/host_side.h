// The host's half of a source in the Ascend dialect.
#pragma once

#include "tools/compiler/preprocess.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

struct HostSide : Product {
  std::string image_symbol = {};  // where the object expects its kernels' image
};

HostSide compile_host_side(const std::string& path, const Options& options, Dialect dialect);

// The instances of template kernels that the object launches, spelt as C++: `space::add<float, 8>`.
// Only the host's compiler can tell these, and the cores' has to be asked for each.
Arguments launched_instances(const HostSide& object);

}  // namespace kiln::compiler
