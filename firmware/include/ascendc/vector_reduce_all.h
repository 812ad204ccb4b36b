// Reductions of whole tensors. One instruction gives the result. On 220x the calls then do what
// the vendor's several steps are seen to do: they overwrite the work buffer, and store the result
// from the scalar unit.
#pragma once

#include "ascendc/vector_move.h"
#include "ascendc/vector_reduce.h"

namespace AscendC {
namespace detail {

template <class T>
KILN_INLINE void reduce_all(ReduceType reduction, uint64_t dst, uint64_t src, uint32_t count,
                            bool with_index = false) {
  const Counting<> counting(count);
  __kiln_vreduce_all<kiln::type_of<T>>(reduction, dst, src, 1, 8, with_index);
}

// Keeps the vector mask.
template <class T>
KILN_INLINE void overwrite(const LocalTensor<T>& work, T value, uint32_t count) {
  const uint64_t high = __kiln_sreg_get(kiln::SpecialRegister::mask_high);
  const uint64_t low = __kiln_sreg_get(kiln::SpecialRegister::mask_low);
  Duplicate(work, value, count);
  kiln::detail::write_mask(high, low);
  hand_over_to(PIPE_V, PIPE_S);
}

KILN_INLINE void release_scalar_result() {
  hand_over_to(PIPE_S, PIPE_V);
  hand_over_to(PIPE_S, PIPE_MTE3);
}

template <class T>
KILN_INLINE void finish_sum(const LocalTensor<T>& dst, const LocalTensor<T>& work, uint32_t used) {
  if constexpr (KILN_ARCH == 2201) {
    hand_over_to(PIPE_V, PIPE_S);
    const T sum = GetReduceRepeatSumSpr<T>();
    if (used != 0) overwrite(work, sum, used);
    dst.SetValue(0, sum);
    release_scalar_result();
  }
}

// Each repeat leaves a value and an index in `work`. With `with_index`, a second round follows them
// there. `repeat_step` is in elements.
template <class T>
KILN_INLINE void finish_extreme(const LocalTensor<T>& dst, const LocalTensor<T>& work,
                                uint32_t repeats, uint32_t repeat_step, bool with_index) {
  if constexpr (KILN_ARCH == 2201) {
    constexpr uint32_t kLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);
    if (with_index && repeats == 1) return;
    hand_over_to(PIPE_V, PIPE_S);
    const uint64_t found = get_max_min_cnt();
    const uint32_t first = 2 * repeats;
    const uint32_t both = AlignUp(first, ONE_BLK_SIZE / sizeof(T)) + 2 * DivCeil(first, kLanes);
    overwrite(work, from_low_bits<T>(found), with_index ? both : first);
    const uint32_t lane = found >> 32;
    dst.SetValue(0, from_low_bits<T>(found));
    if (with_index) dst.SetValue(1, from_low_bits<T>(lane / kLanes * repeat_step + lane % kLanes));
    release_scalar_result();
  }
}

}  // namespace detail

#define KILN_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src, const LocalTensor<T>&work
#define KILN_DEFINE(Name, reduction)                                                               \
  template <class T>                                                                               \
  KILN_INLINE void Name(KILN_TENSORS, int32_t count, bool calIndex = false) {                      \
    if constexpr (kiln::kRunsVector) {                                                             \
      constexpr uint32_t kLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);                                \
      if (count <= 0) return kiln::rules::check_reduction_count(count);                            \
      detail::reduce_all<T>(ReduceType::reduction, dst.address(), src.address(), count, calIndex); \
      detail::finish_extreme(dst, work, DivCeil(count, kLanes), kLanes, calIndex);                 \
    }                                                                                              \
  }                                                                                                \
  template <class T, bool isSetMask = true>                                                        \
  KILN_INLINE void Name(KILN_TENSORS, detail::Mask mask, int32_t repeatTime, int32_t srcRepStride, \
                        bool calIndex = false) {                                                   \
    if constexpr (kiln::kRunsVector) {                                                             \
      if (repeatTime <= 0 || (isSetMask && mask.empty(sizeof(T))))                                 \
        return kiln::rules::check_reduction_count(0);                                              \
      detail::apply<isSetMask, T>(mask);                                                           \
      __kiln_vreduce_all<kiln::type_of<T>>(ReduceType::reduction, dst.address(), src.address(),    \
                                           repeatTime, srcRepStride, calIndex);                    \
      detail::finish_extreme(dst, work, repeatTime, srcRepStride* ONE_BLK_SIZE / sizeof(T),        \
                             calIndex);                                                            \
    }                                                                                              \
  }
KILN_DEFINE(ReduceMax, MAX)
KILN_DEFINE(ReduceMin, MIN)
#undef KILN_DEFINE

template <class T, bool isSetMask = true>
KILN_INLINE void ReduceSum(KILN_TENSORS, detail::Mask mask, int32_t repeatTime,
                           int32_t srcRepStride) {
  if constexpr (kiln::kRunsVector) {
    if (repeatTime <= 0 || (isSetMask && mask.empty(sizeof(T)))) {
      return kiln::rules::check_reduction_count(0);
    }
    detail::apply<isSetMask, T>(mask);
    __kiln_vreduce_all<kiln::type_of<T>>(ReduceType::SUM, dst.address(), src.address(), repeatTime,
                                         srcRepStride);
    detail::finish_sum(dst, work, repeatTime);
  }
}

// On 220x the sums of the repeats are added in order, not as a tree, and need no work buffer.
template <class T, bool isSetMask = true>
KILN_INLINE void ReduceSum(KILN_TENSORS, int32_t count) {
  if constexpr (kiln::kRunsVector) {
    if (count <= 0) return kiln::rules::check_reduction_count(count);
    const detail::Counting<isSetMask> counting(count);
    __kiln_vreduce_all<kiln::type_of<T>>(ReduceType::SUM, dst.address(), src.address(), 1, 8, false,
                                         KILN_ARCH == 2201);
    detail::finish_sum(dst, work, 0);
  }
}
#undef KILN_TENSORS

}  // namespace AscendC
