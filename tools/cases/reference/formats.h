// The number formats once more, from their definitions and in plain doubles. Goldens come from
// here so that they share no code, and no mistake, with the emulator's converter.
#pragma once

#include "isa/numbers/numbers.h"

namespace kiln::reference {

// The value of `type` that `x` becomes.
double nearest_in(Type type, double x, Rounding rounding = Rounding::nearest_even,
                  Overflow overflow = Overflow::ieee);

double value_of_code(Type type, uint64_t code);

// The encoding of nearest_in(type, x).
uint64_t code_of_value(Type type, double x);

}  // namespace kiln::reference
