#pragma once

#include <functional>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/program.h"

namespace kiln::isa {

struct PlacementError {
  const Statement* statement = nullptr;  // null: the file as a whole
  std::string message;
};

// Gives every section and tile an address, even when they do not fit.
using Placer = std::function<std::vector<PlacementError>(Program&)>;

// The length of an instruction depends on its constants, addresses among them, so this encodes and
// places in turn until nothing moves. Throws InputError with every error, those given included.
Program assemble(const Listing& listing, const Placer& place, Diagnostics diagnostics);

}  // namespace kiln::isa
