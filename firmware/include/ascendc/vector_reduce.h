// Reductions of pairs, blocks and repeats.
#pragma once

#include "ascendc/vector_mask.h"

namespace AscendC {
namespace detail {

KILN_INLINE uint8_t repeats_of(int32_t repeatTime) {
  kiln::rules::check_field("repeatTime", repeatTime, 8);
  return static_cast<uint8_t>(repeatTime);
}

}  // namespace detail

#define KILN_WALK int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define KILN_REDUCTION                                                                       \
  const LocalTensor<T>&dst, const LocalTensor<T>&src, detail::Mask mask, int32_t repeatTime, \
      KILN_WALK
#define KILN_OPERANDS                                                                       \
  dst.address(), src.address(), detail::repeats_of(repeatTime), dstRepStride, srcBlkStride, \
      srcRepStride

template <ReduceType kReduction, class T, class = T, bool isSetMask = true>
KILN_INLINE void ReduceRepeat(KILN_REDUCTION, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  if constexpr (kReduction == ReduceType::SUM) {
    KILN_MASK_FORM(T, T, __kiln_vcadd<kiln::type_of<T>>(KILN_OPERANDS))
  } else if constexpr (kReduction == ReduceType::MAX) {
    KILN_MASK_FORM(T, T, __kiln_vcmax<kiln::type_of<T>>(KILN_OPERANDS, order))
  } else {
    KILN_MASK_FORM(T, T, __kiln_vcmin<kiln::type_of<T>>(KILN_OPERANDS, order))
  }
}

template <ReduceType kReduction, class T, class = T, bool isSetMask = true>
KILN_INLINE void ReduceDataBlock(KILN_REDUCTION) {
  if constexpr (kReduction == ReduceType::SUM) {
    KILN_MASK_FORM(T, T, __kiln_vcgadd<kiln::type_of<T>>(KILN_OPERANDS))
  } else if constexpr (kReduction == ReduceType::MAX) {
    KILN_MASK_FORM(T, T, __kiln_vcgmax<kiln::type_of<T>>(KILN_OPERANDS))
  } else {
    KILN_MASK_FORM(T, T, __kiln_vcgmin<kiln::type_of<T>>(KILN_OPERANDS))
  }
}

template <ReduceType kReduction, class T, class = T, bool isSetMask = true>
KILN_INLINE void ReducePairElem(KILN_REDUCTION) {
  static_assert(kReduction == ReduceType::SUM, "pairs can only be summed");
  KILN_MASK_FORM(T, T, __kiln_vcpadd<kiln::type_of<T>>(KILN_OPERANDS))
}

// The older names. Those for blocks and pairs take the repeats before the mask.
#define KILN_DEFINE(Name, Current, reduction)                                                     \
  template <class T, bool isSetMask = true>                                                       \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, \
                        detail::Mask mask, KILN_WALK) {                                           \
    Current<ReduceType::reduction, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride,     \
                                                    srcBlkStride, srcRepStride);                  \
  }
KILN_DEFINE(BlockReduceSum, ReduceDataBlock, SUM)
KILN_DEFINE(BlockReduceMax, ReduceDataBlock, MAX)
KILN_DEFINE(BlockReduceMin, ReduceDataBlock, MIN)
KILN_DEFINE(PairReduceSum, ReducePairElem, SUM)
#undef KILN_DEFINE

#define KILN_DEFINE(Name, reduction)                                                               \
  template <class T, bool isSetMask = true>                                                        \
  KILN_INLINE void Name(KILN_REDUCTION, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {      \
    ReduceRepeat<ReduceType::reduction, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, \
                                                         srcBlkStride, srcRepStride, order);       \
  }
KILN_DEFINE(WholeReduceSum, SUM)
KILN_DEFINE(WholeReduceMax, MAX)
KILN_DEFINE(WholeReduceMin, MIN)
#undef KILN_DEFINE

template <class T, bool isSetMask = true>
KILN_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 int32_t repeatTime, int32_t mask, int32_t /*dstBlkStride*/,
                                 int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride) {
  WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                               srcRepStride);
}

#undef KILN_OPERANDS
#undef KILN_REDUCTION
#undef KILN_WALK

namespace detail {

template <class T>
KILN_INLINE T from_low_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace detail

template <class T>
KILN_INLINE T GetReduceRepeatSumSpr() {
  return detail::from_low_bits<T>(kiln::kRunsVector ? get_acc_val() : 0);
}
template <class T>
KILN_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

// The index comes as the bits of a T.
template <class T>
KILN_INLINE void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  const uint64_t bits = kiln::kRunsVector ? get_max_min_cnt() : 0;
  value = detail::from_low_bits<T>(bits);
  index = detail::from_low_bits<T>(bits >> 32);
}
template <class T>
KILN_INLINE void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC
