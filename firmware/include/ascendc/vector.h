// The memory-based vector API. Most calls have two forms: one takes a count of elements, and the
// other a mask, a number of repeats and strides.
#pragma once

#include "ascendc/vector_arithmetic.h"
#include "ascendc/vector_cast.h"
#include "ascendc/vector_compare.h"
#include "ascendc/vector_move.h"
#include "ascendc/vector_reduce.h"
#include "ascendc/vector_reduce_all.h"
#include "ascendc/vector_sort.h"
