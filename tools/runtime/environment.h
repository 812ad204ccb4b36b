#pragma once

#include "tools/host/options.h"

namespace kiln::runtime {

// What the KILN_* variables ask of a host program's run. Throws InputError.
host::Options options_from_environment();

}  // namespace kiln::runtime
