// Comparisons into packed bits, and selection by them.
#pragma once

#include "ascendc/vector_mask.h"

namespace AscendC {
namespace detail {

// The `comparison` operand of the instructions, for a against b or, if `swapped`, b against a.
constexpr uint64_t comparison_of(CMPMODE mode, bool swapped = false) {
  switch (mode) {
    case CMPMODE::EQ:
      return 0;
    case CMPMODE::NE:
      return 1;
    case CMPMODE::LT:
      return swapped ? 3 : 2;
    case CMPMODE::GT:
      return swapped ? 2 : 3;
    case CMPMODE::GE:
      return swapped ? 5 : 4;
    default:
      return swapped ? 4 : 5;
  }
}

inline constexpr bool kComparesUnderMask = KILN_ARCH != 2201;

// Puts a scalar or an address into the compare mask, through the scratch. Keeps the vector mask.
template <class T>
KILN_INLINE void load_compare_mask(T value) {
  const Scratch scratch(ONE_BLK_SIZE);
  const uint64_t high = __kiln_sreg_get(kiln::SpecialRegister::mask_high);
  const uint64_t low = __kiln_sreg_get(kiln::SpecialRegister::mask_low);
  constexpr uint64_t kLanes = ONE_BLK_SIZE / sizeof(T);
  const bool counting = __kiln_sreg_get(kiln::SpecialRegister::mask_mode) != 0;
  kiln::detail::write_mask(0, counting ? kLanes : Mask(kLanes).low());
  __kiln_vector_dup<kiln::type_of<T>>(Scratch::kAddress, value);
  kiln::detail::write_mask(high, low);
  order_vector();
  __kiln_set_cmpmask(Scratch::kAddress);
  order_vector();
}

template <const BinaryConfig& kConfig, class T, class A, class B>
KILN_INLINE void select(const LocalTensor<T>& dst, uint64_t bits, const A& src0, const B& src1,
                        SELMODE mode, uint8_t repeatTime, const BinaryRepeatParams& params) {
  constexpr kiln::Type kType = kiln::type_of<T>;
  if constexpr (kIsTensor<A> && kIsTensor<B>) {
    if (mode != SELMODE::VSEL_TENSOR_SCALAR_MODE) {
      if (mode == SELMODE::VSEL_CMPMASK_SPR) {
        __kiln_set_cmpmask(bits);
        order_vector();
      } else {
        load_compare_mask(static_cast<uint32_t>(bits));
      }
      return __kiln_vsel<kType>(dst.address(), src0.address(), src1.address(),
                                KILN_PASS_BINARY_REPEATS, mode);
    }
  }
  const TensorAndScalar<T> in = tensor_and_scalar<kConfig>(src0, src1);
  load_compare_mask(in.scalar);
  __kiln_vsel<kType>(dst.address(), in.tensor, bits, KILN_PASS_BINARY_REPEATS,
                     SELMODE::VSEL_TENSOR_SCALAR_MODE, in.scalar_first);
}

}  // namespace detail

template <class T, class U>
KILN_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, CMPMODE mode, uint32_t elements) {
  const uint32_t count = kiln::rules::compared_count(elements, sizeof(T));
  KILN_COUNT_FORM(true, __kiln_vcmpv<kiln::type_of<T>>(detail::comparison_of(mode), dst.address(),
                                                       src0.address(), src1.address()))
}

template <class T, class U, bool isSetMask = true>
KILN_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, CMPMODE mode, KILN_BINARY_REPEATS) {
  KILN_MASK_FORM(T, T,
                 __kiln_vcmpv<kiln::type_of<T>>(
                     detail::comparison_of(mode), dst.address(), src0.address(), src1.address(),
                     repeatTime, params.src0BlkStride, params.src1BlkStride, params.src0RepStride,
                     params.src1RepStride, detail::kComparesUnderMask))
}

// Into the compare mask.
template <class T, bool isSetMask = true>
KILN_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
                         detail::Mask mask, const BinaryRepeatParams& params) {
  KILN_MASK_FORM(
      T, T,
      __kiln_vcmp<kiln::type_of<T>>(detail::comparison_of(mode), src0.address(), src1.address(), 1,
                                    params.src0BlkStride, params.src1BlkStride));
}

#define KILN_DEFINE(Name)                                                                         \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>        \
  KILN_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode,    \
                        uint32_t elements) {                                                      \
    const auto in = detail::tensor_and_scalar<config>(src0, src1);                                \
    using T = decltype(in.scalar);                                                                \
    const uint32_t count = kiln::rules::compared_count(elements, sizeof(T));                      \
    KILN_COUNT_FORM(true,                                                                         \
                    __kiln_vcmpvs<kiln::type_of<T>>(detail::comparison_of(mode, in.scalar_first), \
                                                    dst.address(), in.tensor, in.scalar))         \
  }                                                                                               \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>        \
  KILN_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode,    \
                        KILN_UNARY_REPEATS) {                                                     \
    const auto in = detail::tensor_and_scalar<config>(src0, src1);                                \
    using T = decltype(in.scalar);                                                                \
    KILN_MASK_FORM(                                                                               \
        T, T,                                                                                     \
        __kiln_vcmpvs<kiln::type_of<T>>(                                                          \
            detail::comparison_of(mode, in.scalar_first), dst.address(), in.tensor, in.scalar,    \
            repeatTime, params.srcBlkStride, params.srcRepStride, detail::kComparesUnderMask))    \
  }
KILN_DEFINE(Compares)
KILN_DEFINE(CompareScalar)
#undef KILN_DEFINE

template <class T>
KILN_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  if constexpr (kiln::kRunsVector) __kiln_get_cmpmask(dst.address());
}
template <class T>
KILN_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  if constexpr (kiln::kRunsVector) __kiln_set_cmpmask(src.address());
}

template <class = BinaryDefaultType, class = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
KILN_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                        const B& src1, SELMODE mode, uint32_t count) {
  KILN_COUNT_FORM(true, detail::select<config>(dst, selMask.address(), src0, src1, mode, 1, {}))
}

template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
KILN_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                        const B& src1, SELMODE mode, KILN_BINARY_REPEATS) {
  KILN_MASK_FORM(
      T, T, detail::select<config>(dst, selMask.address(), src0, src1, mode, repeatTime, params))
}

// These two use the vector mask and the compare mask as the kernel has set them.
template <class T, SELMODE kMode>
KILN_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                        const LocalTensor<T>& src1, uint8_t repeatTime,
                        const BinaryRepeatParams& params) {
  if constexpr (kiln::kRunsVector) {
    __kiln_vsel<kiln::type_of<T>>(dst.address(), src0.address(), src1.address(),
                                  KILN_PASS_BINARY_REPEATS, kMode);
  }
}
template <class T, class U>
KILN_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                        const LocalTensor<T>& src0, uint8_t repeatTime,
                        const BinaryRepeatParams& params) {
  Select<T, SELMODE::VSEL_TENSOR_SCALAR_MODE>(dst, src0, selMask.template ReinterpretCast<T>(),
                                              repeatTime, params);
}

}  // namespace AscendC
