// IEEE half precision, under the name that the shared helpers give it.
#pragma once

#include "opdev/fp16_t.h"

namespace Ops::Base {
using op::fp16_t;
}  // namespace Ops::Base
