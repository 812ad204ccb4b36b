#pragma once

#include "isa/assembler/program.h"

namespace kiln::linker {

// DWARF 4 for one compilation unit: its functions, its names for registers and its line table.
struct DebugSections {
  std::string abbreviations;
  std::string info;
  std::string ranges;
  std::string lines;
  std::string frames;
};

DebugSections write_dwarf(const isa::Program& program);

}  // namespace kiln::linker
