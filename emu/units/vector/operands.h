// The operand lists that many rows of isa/table/vector.def share, as operations that still lack
// their `compute`.
#pragma once

#include "emu/units/vector/operation.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::vector {

// The operands that give one stream its place and its strides.
struct StreamNames {
  isa::OperandName address;
  isa::OperandName block_stride;
  isa::OperandName repeat_stride;
};
inline constexpr StreamNames kDst{arg::dst, arg::dst_block_stride, arg::dst_repeat_stride};
inline constexpr StreamNames kSrc{arg::src, arg::src_block_stride, arg::src_repeat_stride};
inline constexpr StreamNames kSrc0{arg::src0, arg::src0_block_stride, arg::src0_repeat_stride};
inline constexpr StreamNames kSrc1{arg::src1, arg::src1_block_stride, arg::src1_repeat_stride};

// A repeat stride that is left out makes the repeats adjoin.
Stream stream_at(Issue& issue, Type type, const Lanes& lanes, const StreamNames& names);

// dst from src, and dst from src0 and src1.
Operation one_source(Issue& issue, VectorClass kind, Type to, Type from);
Operation two_sources(Issue& issue, VectorClass kind, Type to, Type from);

}  // namespace kiln::emu::vector
