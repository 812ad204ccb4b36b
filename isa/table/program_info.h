// What source declares beside its code, and an image carries to the machine.
#pragma once

#include <string>

#include "isa/table/signature.h"

namespace kiln::isa {

// `count` equal buffers in a row. `t[i]` names buffer i mod count.
struct Tile {
  std::string name;
  Space space = Space::ub;
  Type type = Type::none;
  Layout layout = Layout::none;  // none: the chip's own order for this space
  uint32_t rows = 0;
  uint32_t cols = 0;
  uint32_t valid_rows = 0;  // the valid region until an instruction changes it
  uint32_t valid_cols = 0;
  uint32_t count = 1;
  uint64_t buffer_bytes = 0;  // from one buffer to the next, with padding
  uint64_t address = 0;       // set by the linker
  uint64_t declared_at = 0;   // source line
};

// A named range of an on-chip section, or of an image's GM section.
struct NamedRange {
  std::string name;
  Space space = Space::ub;
  uint64_t address = 0;
  uint64_t bytes = 0;
};

struct Kernel {
  std::string name;
  KernelKind kind = KernelKind::unspecified;
  uint64_t aic_entry = 0;  // 0 if it has no code for that kind of core
  uint64_t aiv_entry = 0;
  uint32_t aivs_per_block = 2;  // in a mixed kernel
  Signature signature = {};
  // In C++: its __PRETTY_FUNCTION__, by which a host program knows it.
  std::string source_name = {};
};

}  // namespace kiln::isa
