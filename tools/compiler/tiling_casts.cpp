#include "tools/compiler/tiling_casts.h"

#include <algorithm>

namespace kiln::compiler {

void allow_tiling_casts(const Tokens& tokens, Edits& edits) {
  // From the end of the outer cast's type, with `__ubuf__` expanded.
  constexpr std::string_view kCasts[] = {
      ">", "(", "(", "__attribute__", "(", "(", "opencl_local", ")", ")", "uint8_t", "*", ")", "("};
  for (size_t at = 0; at < tokens.size(); ++at) {
    size_t next = at;
    const auto comes_next = [&](std::string_view token) { return tokens[next++] == token; };
    if (std::ranges::all_of(kCasts, comes_next) && !tokens.in_library(at))
      edits.insert_before(next - 1, "(uint64_t)");
  }
}

}  // namespace kiln::compiler
