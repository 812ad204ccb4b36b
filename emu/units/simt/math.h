// What `simt.math` and `simt.cast` compute, for threads and for the scalar unit.
#pragma once

#include "isa/numbers/numbers.h"

namespace kiln::emu::simt {

// In the order of the instruction's keywords.
enum class Math : uint8_t { exp, ln, pow, multiply_add, max, min };

// Operands and results are the bits of their types.
uint64_t math_result(Math operation, Type type, uint64_t a, uint64_t b, uint64_t c);

// From a float type to itself, it rounds to a whole number.
uint64_t cast_result(Type to, Type from, uint64_t bits, Rounding rounding, bool saturate);

}  // namespace kiln::emu::simt
