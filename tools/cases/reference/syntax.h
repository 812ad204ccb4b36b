// The syntax of expressions, which is a small part of Python's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::reference {

struct Node {
  enum class Kind : uint8_t {
    number,
    text,
    name,
    call,  // of the function or operator `text`
    list,
    index,  // the tensor, then one child for each subscript
    slice,  // start, stop and step
    none,   // `None`, or a part of a slice that was left out
  };

  Kind kind = Kind::none;
  double number = 0;
  std::string text = {};
  std::vector<Node> children = {};
  std::string keyword = {};  // for a parameter given as `name=value`
  unsigned height = 1;
};

// Throws InputError.
Node parse_expression(std::string_view text);

bool is_identifier(std::string_view text);

}  // namespace kiln::reference
