#pragma once

#include <optional>

#include "emu/model/finding.h"
#include "emu/model/region.h"

namespace kiln::emu {

// On-chip bytes that a payload writes with values which the chip does not promise. The checker
// follows them as it does undefined bytes, and says nothing more unless they are used.
struct Doubt {
  std::vector<Region> bytes;
  // Why, with no sites: a warning at once, and an error once the bytes reach GM, an address or a
  // branch. If there is none, such a use is `uninit`.
  std::optional<Finding> finding = {};
};

}  // namespace kiln::emu
