#pragma once

#include <stdexcept>

namespace kiln {

// Bad usage or input (exit status 2). The text gives the place, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kiln
