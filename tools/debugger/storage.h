// Where a variable is at this moment: works out its DWARF location in a frame of a stopped core.
#pragma once

#include "isa/support/error.h"
#include "linker/variable_map.h"
#include "tools/debugger/scope.h"

namespace kiln::debugger {

class OptimisedOut : public InputError {
 public:
  OptimisedOut() : InputError("The value has been optimised out here; -O0 keeps every variable.") {}
};

// In memory at `address`, or else as `bytes`, some of which the compiler may have let go.
struct Storage {
  std::optional<uint64_t> address = {};
  std::vector<std::optional<std::byte>> bytes = {};
  std::optional<unsigned> in_register = {};  // if one of the running function holds it all

  [[nodiscard]] Storage part(uint64_t offset, uint64_t size) const;
};

// Throws InputError if the core has no such frame.
Frame frame_of(const Scope& scope);

Storage locate(const linker::Variable& variable, const Scope& scope);

// Up to 8 bytes. Throws OptimisedOut, or InputError if they are in no memory.
uint64_t read_number(const Storage& storage, uint64_t bytes, const Scope& scope);

}  // namespace kiln::debugger
