// SIMD code for whole registers. Each kernel gives the bits of emu/compute/arithmetic.h.
#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// `out` may be one of the sources. Sources that a kernel does not use must still be readable.
using Kernel = void (*)(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c);

// For an operation within lanes, before its mask is applied. Null if there is none.
Kernel arithmetic_kernel(const MicroOp& op);

enum class Shape : uint8_t {
  copy,
  blend,   // a where the predicate c is on, else b
  repeat,  // the first lane of a, in every lane
  evens,   // every other lane of the 512 bytes at a
  widen,   // packed elements of `width` bytes, each zero-extended to a lane
  narrow,  // the low `width` bytes of each lane, packed; writes no more than those
};

// Sizes are in bytes. Null if there is none for them.
Kernel moving_kernel(Shape shape, unsigned lane = 1, unsigned width = 0);

}  // namespace kiln::emu::registers
