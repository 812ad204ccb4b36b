// Where a C++ variable is at this moment: works out its DWARF location on a stopped core.
#pragma once

#include "linker/variable_map.h"
#include "tools/debugger/debugger.h"

namespace kiln::debugger {

// In memory at `address`, or else as `bytes`, some of which the compiler may have let go.
struct Storage {
  std::optional<uint64_t> address = {};
  std::vector<std::optional<std::byte>> bytes = {};
  std::optional<unsigned> in_register = {};  // if one holds it all

  [[nodiscard]] Storage part(uint64_t offset, uint64_t size) const;
};

Storage locate(const linker::Variable& variable, Debugger& debugger, CoreId core);

// Up to 8 bytes. Throws InputError if they are optimised out or in no memory.
uint64_t read_number(const Storage& storage, uint64_t bytes, Inspector& look, CoreId core);

}  // namespace kiln::debugger
