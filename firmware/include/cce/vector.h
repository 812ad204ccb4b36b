// The intrinsics of the memory-based vector unit. Strides count 32-byte blocks.
#pragma once

#include "cce/vector_arithmetic.h"
#include "cce/vector_convert.h"
#include "cce/vector_move.h"
#include "cce/vector_state.h"
