#pragma once

#include <stdexcept>

namespace kiln {

// Bad usage or input (exit status 2). The text gives the place, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An InputError whose text is as a compiler's, "FILE:LINE: error: ...", and is printed as it is.
class PlacedError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace kiln
