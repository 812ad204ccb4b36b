// The SIMD loops behind arithmetic.h, on f32 arrays. A count is a multiple of kKernelLanes.
#pragma once

#include "emu/compute/arithmetic.h"

namespace kiln::emu::vector {

inline constexpr uint64_t kKernelLanes = 16;

enum class Kernel : uint8_t {
  abs,
  neg,
  relu,
  exp,
  sqrt,
  rsqrt,
  reciprocal,
  add,
  sub,
  mul,
  div,
  max,
  min,
  add_relu,
  sub_relu,
  abs_diff,
  leaky_relu,
  multiply_add,
  // For operands whose product is exact in f32. Rounds to odd, so that narrowing rounds once.
  multiply_add_odd,
  flush,  // zero for magnitudes below b
};

// Operands that a kernel does not use must still be readable.
void run_kernel(Kernel kernel, std::byte* out, const std::byte* a, const std::byte* b,
                const std::byte* c, uint64_t count);

// For a kernel of two operands, from `add` to `leaky_relu`, whose second is the same in all lanes.
void run_kernel_with_scalar(Kernel kernel, std::byte* out, const std::byte* a, float b,
                            uint64_t count);

// Writes count / 8 bytes.
void compare_floats(Comparison comparison, std::byte* mask, const std::byte* a, const std::byte* b,
                    uint64_t count);

// Separates the even and the odd elements. Takes any count, and elements of 1 to 8 bytes.
void split_pairs(uint64_t element_bytes, std::byte* even, std::byte* odd, const std::byte* in,
                 uint64_t pairs);

}  // namespace kiln::emu::vector
