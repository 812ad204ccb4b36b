// Conversions between registers. A lane holds one wide element, or two if the narrow type has 4
// bits, and the narrow elements lie in one part of their lanes.
#pragma once

#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

// Where in its lane the source element lies. That is the bit of the mask that counts.
unsigned cast_source_offset(const MicroOp& op);

// `result` holds zeros, or with `merge` the old value. Without a mask, every lane is on.
void cast(const MicroOp& op, Register& result, const Register& source, const Register* mask);

}  // namespace kiln::emu::registers
