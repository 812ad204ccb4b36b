// Finds the C++ statements on a line, from brackets and semicolons alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kiln::report {

struct Statement {
  enum class Role : uint8_t {
    in_block,   // others can stand beside it; the end of a block is an empty one
    sole_body,  // of an `if` or a loop with no braces
    condition,  // what an `if` or a `while` tests
  };

  size_t begin = 0;
  size_t end = 0;
  Role role = Role::in_block;

  bool operator==(const Statement&) const = default;
};

// Those with a part in [begin, end) of the source. If `callee` is written there, only those that
// name it.
std::vector<Statement> statements_in(std::string_view source, size_t begin, size_t end,
                                     std::string_view callee);

}  // namespace kiln::report
