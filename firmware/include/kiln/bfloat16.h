// The conversions that clang calls for bfloat16_t and libgcc 12 lacks. To nearest, ties to even.
#pragma once

#include <stdint.h>

extern "C" __attribute__((used)) inline __bf16 __truncsfbf2(float value) {
  uint32_t bits = __builtin_bit_cast(uint32_t, value);
  bits = value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_bit_cast(__bf16, uint16_t(bits >> 16));
}

extern "C" __attribute__((used)) inline __bf16 __truncdfbf2(double value) {
  // Rounding to odd on the way keeps the second rounding exact.
  const float nearest = float(value);
  uint32_t bits = __builtin_bit_cast(uint32_t, nearest);
  if (nearest != value) bits = (bits - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1;
  return __truncsfbf2(__builtin_bit_cast(float, bits));
}
