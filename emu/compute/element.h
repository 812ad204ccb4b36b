// The arithmetic that has no SIMD loop, one element at a time, on raw bits.
#pragma once

#include "emu/compute/arithmetic.h"

namespace kiln::emu::vector {

inline uint64_t element_of(Type type, Input input, uint64_t index) {
  return input.array != nullptr ? load_element(type, input.array, index) : input.bits;
}

uint64_t integer_unary(Unary operation, Type type, uint64_t a, Mode mode);
uint64_t integer_binary(Binary operation, Type type, uint64_t a, uint64_t b, Mode mode);
uint64_t integer_multiply_add(Type type, uint64_t a, uint64_t b, uint64_t c, Mode mode);
bool integer_compare(Comparison comparison, Type type, uint64_t a, uint64_t b);

// ln, log2 and log10
uint64_t float_logarithm(Unary operation, Type type, uint64_t a, Mode mode);
// fmod, mod and pow
uint64_t float_binary(Binary operation, Type type, uint64_t a, uint64_t b, Mode mode);
uint64_t float_multiply_add(Type type, uint64_t a, uint64_t b, uint64_t c, Mode mode);
uint64_t float_to_integral(Type type, uint64_t a, Rounding rounding);

float smallest_normal(Type type);

}  // namespace kiln::emu::vector
