// bfloat16, under the name that the shared helpers give it.
#pragma once

#include "opdev/bfloat16.h"

namespace Ops::Base {
using op::bfloat16;
}  // namespace Ops::Base
