// The operand lists that many rows of isa/table/vector.def share, as operations that still lack
// their `compute`.
#pragma once

#include "emu/units/vector/operation.h"

namespace kiln::emu::vector {

// dst, src, repeat, two block strides, two repeat strides; with a scalar after src if `scalar`.
Operation one_source(Issue& issue, VectorClass kind, Type to, Type from, bool scalar = false);

// dst, src0, src1, repeat, three block strides, three repeat strides.
Operation two_sources(Issue& issue, VectorClass kind, Type to, Type from);

// Where the operands after those lists start.
inline constexpr size_t kAfterOneSource = 7;
inline constexpr size_t kAfterScalar = 8;
inline constexpr size_t kAfterTwoSources = 10;

// A repeat stride that is left out makes the repeats adjoin.
Stream stream_at(Issue& issue, Type type, const Lanes& lanes, size_t address, size_t block_stride,
                 size_t repeat_stride);

}  // namespace kiln::emu::vector
