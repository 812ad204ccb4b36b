#pragma once

#include "emu/model/finding.h"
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

// If that is `dependent`, `first_dependent` gets the first repeat that is so.
Overlap overlap_of(const Stream& destination, const Stream& source,
                   uint64_t* first_dependent = nullptr);

// For an instruction whose page forbids any overlap, which shipped kernels have all the same.
Finding overlap_warning(std::string_view mnemonic);

}  // namespace kiln::emu::vector
