// What the entry of an operator's kernel must know about its source. As in the vendor's build, it
// comes from a pass of the preprocessor in which the library's macros leave markers.
#pragma once

#include <tuple>

#include "tools/compiler/compile.h"

namespace kiln::op {

struct KernelFacts {
  struct Registration {
    std::string condition;  // on TILING_KEY_VAR, for #if
    std::string tiling_struct;

    auto fields() { return std::tie(condition, tiling_struct); }
  };

  std::string function;              // with its template arguments
  std::string end = {};              // "file:line" of its closing brace
  std::string template_values = {};  // for the user; empty if it is no template
  std::string cores = {};  // the dialect's keyword; empty if the kernel's instructions decide
  // Whether the kernel's source defines its tiling structs, which are otherwise generated.
  bool has_own_structs = false;
  std::vector<Registration> registrations = {};  // the first that holds applies
  std::vector<uint64_t> keys = {};               // that TILING_KEY_IS names

  auto fields() {
    return std::tie(function, end, template_values, cores, has_own_structs, registrations, keys);
  }
};

// How TILING_KEY_VAR is spelt, so that its comparisons can be told from others.
std::string key_literal(uint64_t key);

// `name` is the function to prefer, if the source has several kernels. Cached. Throws Defect if
// there is no kernel for the key, and InputError if the source does not preprocess.
KernelFacts read_kernel_facts(const std::string& source, const std::string& name, uint64_t key,
                              compiler::Options options);

}  // namespace kiln::op
