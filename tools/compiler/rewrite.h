// Turns preprocessed source in the Ascend dialect into C++ that clang accepts, line for line.
// firmware/include/kiln/dialect.h defines the markers, and kiln/entry.h what the output calls.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types/types.h"

namespace kiln::compiler {

struct Survey {
  std::vector<KernelKind> kernels;  // what each definition declares
  bool launches = false;
  bool has_main = false;
  bool has_markers = false;
};

// Both throw InputError for a misused marker.
Survey survey(std::string_view preprocessed);

enum class Target : uint8_t {
  host,
  one_core_kind,
  both_core_kinds,  // one of the two compilations
};

std::string rewrite(std::string_view preprocessed, Target target);

}  // namespace kiln::compiler
