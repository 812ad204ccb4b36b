#pragma once

#include "emu/units/vector/lanes.h"

namespace kiln::emu::vector {

// How a source meets the destination of its own instruction. Each includes those before it.
enum class Overlap : uint8_t {
  none,
  in_place,     // each lane is read, then written
  behind,       // only bytes that earlier repeats have read are written
  same_repeat,  // a repeat writes bytes that it reads, in other lanes
  dependent,    // a repeat reads what an earlier one wrote
};

Overlap overlap_of(const Stream& destination, const Stream& source);

}  // namespace kiln::emu::vector
