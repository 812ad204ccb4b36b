// The arithmetic of atomics and warp operations.
#pragma once

#include <span>

#include "isa/types/types.h"

namespace kiln::emu::simt {

// In the order of the rows' keywords.
// clang-format off
enum class Atomic : uint8_t { add, sub, min, max, bit_and, bit_or, bit_xor, exchange, cas, inc, dec };
enum class WarpOp : uint8_t { shuffle, up, down, butterfly, all, any, ballot, sum, min, max };
// clang-format on

uint64_t atomic_result(Atomic operation, Type type, uint64_t old, uint64_t value,
                       uint64_t expected);

struct Offer {
  unsigned lane = 0;
  uint64_t value = 0;
  uint64_t partner = 0;  // the `lane` operand
  uint64_t width = 0;
};

// What `own` gets, of the offers of the threads that take part. A shuffle from a lane that does not
// take part gives the thread's own value.
uint64_t warp_result(WarpOp operation, Type type, const Offer& own, std::span<const Offer> offers);

}  // namespace kiln::emu::simt
