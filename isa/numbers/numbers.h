// Number formats, one value at a time. This is the plain reference for isa/numbers/convert.h.
#pragma once

#include "isa/types/types.h"

namespace kiln {

enum class Rounding : uint8_t { nearest_even, nearest_away, floor, ceil, trunc, odd, hybrid };

// What a float format makes of a value beyond its range. Integers always saturate; NaN gives 0.
enum class Overflow : uint8_t {
  ieee,      // infinity, or NaN where the format has none
  saturate,  // the largest finite value, for infinities too; NaN gives 0
};

// Exact, but for 64-bit integers beyond 2^53.
double decode_number(Type type, uint64_t bits);

uint64_t encode_number(Type type, double value, Rounding rounding = Rounding::nearest_even,
                       Overflow overflow = Overflow::ieee);

// One rounding from the exact source value, 64-bit integers included.
uint64_t convert_number(Type to, Type from, uint64_t bits,
                        Rounding rounding = Rounding::nearest_even,
                        Overflow overflow = Overflow::ieee);

// The bits of element `index` of a packed array.
uint64_t load_element(Type type, const std::byte* array, uint64_t index);
void store_element(Type type, std::byte* array, uint64_t index, uint64_t bits);

}  // namespace kiln
