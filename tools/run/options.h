#pragma once

#include "tools/host/options.h"

namespace kiln::run {

using RunOptions = host::Options;

}  // namespace kiln::run
