#pragma once

#include "isa/numbers/numbers.h"

namespace kiln {

// convert_number over packed arrays, with SIMD for the common pairs.
void convert_array(Type to, std::byte* destination, Type from, const std::byte* source,
                   uint64_t count, Rounding rounding = Rounding::nearest_even,
                   Overflow overflow = Overflow::ieee);

}  // namespace kiln
