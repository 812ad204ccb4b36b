// The high-level calls that kernels use most. They follow the vendor's documented results, with
// instructions of their own, so their cycles only approximate the vendor's.
#pragma once

#include "ascendc/math/activations.h"
#include "ascendc/math/shapes.h"
#include "ascendc/math/softmax.h"
