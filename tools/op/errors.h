#pragma once

#include "isa/support/error.h"

namespace kiln::op {

// The operator's own code has turned a call down. The text holds what it logged.
class Refusal : public InputError {
 public:
  using InputError::InputError;
};

// The host half has crashed, has not ended, or has asked for a launch that cannot be made.
class Defect : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace kiln::op
