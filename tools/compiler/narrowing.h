// Tells the checker when the user's code cuts an integer down and loses bits. Once optimised, such
// a conversion looks like a deliberate mask, so this works on LLVM's text before any pass has run.
// A value that fits costs a compare and a branch; one that does not goes through `narrowed`.
#pragma once

#include <set>
#include <string>

namespace kiln::compiler {

// Defining it also watches 32-bit arithmetic, which can wrap only in a buffer of gigabytes.
inline constexpr const char* kWrapsMacro = "KILN_CHECK_WRAPS";

struct Narrowing {
  bool wraps = false;
  std::set<std::string> library_roots;  // whose code narrows on purpose
};

std::string watch_narrowing(std::string_view ir, const Narrowing& what);

}  // namespace kiln::compiler
