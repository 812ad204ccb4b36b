// The table look-ups that 220x gives for 1 / x and 1 / sqrt(x): 8 bits of the operand's mantissa
// choose 8 of the result's. They are those of A64's FRECPE and FRSQRTE, and reproduce every value
// in the examples of the vendor's pages for Reciprocal and Rsqrt.
#pragma once

#include "emu/compute/arithmetic.h"

namespace kiln::emu::vector {

// `operation` is reciprocal or rsqrt. Zeros, infinities, NaNs and negative roots give exact
// results.
void estimate(Unary operation, Type type, std::byte* out, const std::byte* in, uint64_t count,
              Mode mode);

}  // namespace kiln::emu::vector
