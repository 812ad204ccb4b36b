// Turns preprocessed source in the Ascend dialect into C++ that clang accepts, line for line.
// It works on brackets, keywords and names; whatever needs a type or a scope is left to clang.
// firmware/include/kiln/dialect.h defines the markers, and kiln/entry.h what the output calls.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types/types.h"

namespace kiln::compiler {

struct Cores {
  KernelKind kind = KernelKind::unspecified;
  unsigned aivs = 2;
};

struct Survey {
  std::vector<Cores> kernels;  // what each definition declares
  bool has_template_kernel = false;
  bool exports = false;  // defines a device function that another source could call
  bool launches = false;
  bool has_markers = false;
};

// Both throw InputError for a misused marker.
Survey survey(std::string_view preprocessed, const std::vector<std::string>& library = {});

enum class Target : uint8_t {
  host,
  one_core_kind,
  both_core_kinds,  // one of the two compilations
};

enum class Dialect : uint8_t {
  strict,   // as the vendor's: `__gm__` is an address space, and the cores see no host code
  lenient,  // as release 1.0's: `__gm__` is C++'s own memory, and host code is parsed too
};

struct Rewriting {
  Target target = Target::one_core_kind;
  Dialect dialect = Dialect::strict;
  std::vector<std::string> library = {};  // Ascend C's folders, each with a slash at its end
  unsigned workspace_from_end = 0;        // if not 0: which parameter of a kernel is its workspace
  bool pure_simt = false;
  bool vendor_library = false;
  bool for_debugging = false;
};

std::string rewrite(std::string_view preprocessed, const Rewriting& how);

}  // namespace kiln::compiler
