// What Kiln adds to device code for the checker, between clang's front end and its passes.
#pragma once

#include <set>
#include <string>

#include "tools/compiler/process.h"

namespace kiln::compiler {

// Defining it watches all 32-bit arithmetic, which is of use only with a buffer of gigabytes.
inline constexpr const char* kWrapsMacro = "KILN_CHECK_WRAPS";

struct Instrumentation {
  bool all_wraps = false;
  bool has_scalar_half = true;          // the chip's scalar unit can compute with it
  std::set<std::string> library_roots;  // whose code narrows on purpose

  // Tells apart, in a cache, the objects that one text gives.
  [[nodiscard]] std::string key() const;
};

// With these, the front end says which pointers are `__gm__`. instrument() takes that out again.
Arguments instrumented_front_end();

// `ir` is LLVM's text, and `warnings` are those of the front end that wrote it.
std::string instrument(std::string_view ir, std::string_view warnings, const Instrumentation& how);

}  // namespace kiln::compiler
