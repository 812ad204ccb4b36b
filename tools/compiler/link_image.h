// From the cores' objects to an image.
#pragma once

#include "isa/support/error.h"
#include "tools/compiler/device.h"

namespace kiln::compiler {

// The code calls a function, or uses a variable, that none of the sources defines.
struct UndefinedSymbol : PlacedError {
  using PlacedError::PlacedError;
};

// The bytes are empty if the objects hold no kernel. `others` are linked only if needed.
Product link_image(const std::vector<DeviceCode>& sources, const Options& options,
                   const std::vector<DeviceCode>& others = {});

}  // namespace kiln::compiler
