// Fills, copies, gathers and changes of order.
#pragma once

#include "ascendc/vector_mask.h"

namespace AscendC {

template <class T, class Scalar>
KILN_INLINE void Duplicate(const LocalTensor<T>& dst, const Scalar& value, int32_t count) {
  const T scalar = detail::scalar_of<T>(value);
  KILN_COUNT_FORM(true, __kiln_vector_dup<kiln::type_of<T>>(dst.address(), scalar))
}
template <class T, bool isSetMask = true, class Scalar>
KILN_INLINE void Duplicate(const LocalTensor<T>& dst, Scalar value, detail::Mask mask,
                           uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
  KILN_MASK_FORM(T, T,
                 __kiln_vector_dup<kiln::type_of<T>>(dst.address(), static_cast<T>(value),
                                                     repeatTime, dstBlockStride, dstRepeatStride))
}

template <class T, class Scalar>
KILN_INLINE void CreateVecIndex(const LocalTensor<T>& dst, Scalar first, uint32_t count) {
  KILN_COUNT_FORM(true, __kiln_vindex<kiln::type_of<T>>(dst.address(), static_cast<T>(first)))
}
template <class T, bool isSetMask = true, class Scalar>
KILN_INLINE void CreateVecIndex(const LocalTensor<T>& dst, Scalar first, detail::Mask mask,
                                uint8_t repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride) {
  KILN_MASK_FORM(T, T,
                 __kiln_vindex<kiln::type_of<T>>(dst.address(), static_cast<T>(first), repeatTime,
                                                 dstBlkStride, dstRepStride))
}

#define KILN_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src

template <class T, bool isSetMask = true>
KILN_INLINE void Copy(KILN_TENSORS, uint32_t count) {
  KILN_COUNT_FORM(isSetMask, __kiln_vcopy<kiln::type_of<T>>(dst.address(), src.address()))
}
template <class T, bool isSetMask = true>
KILN_INLINE void Copy(KILN_TENSORS, detail::Mask mask, uint8_t repeatTime,
                      const CopyRepeatParams& params) {
  KILN_MASK_FORM(
      T, T,
      __kiln_vcopy<kiln::type_of<T>>(dst.address(), src.address(), repeatTime, params.dstStride,
                                     params.srcStride, params.dstRepeatSize, params.srcRepeatSize))
}

template <class T>
KILN_INLINE void Brcb(KILN_TENSORS, uint8_t repeatTime, const BrcbRepeatParams& params) {
  if constexpr (kiln::kRunsVector) {
    __kiln_vbrcb<kiln::type_of<T>>(dst.address(), src.address(), params.dstBlkStride,
                                   params.dstRepStride, repeatTime);
  }
}

// `regular` is the operand that is walked in order, and `indexed` the one that the offsets point
// into.
#define KILN_DEFINE(Name, row, regular, indexed)                                               \
  template <class T>                                                                           \
  KILN_INLINE void Name(KILN_TENSORS, const LocalTensor<uint32_t>& offsets, uint32_t base,     \
                        uint32_t count) {                                                      \
    KILN_COUNT_FORM(true, __kiln_##row<kiln::type_of<T>>(regular.address(), offsets.address(), \
                                                         indexed.address() + base))            \
  }                                                                                            \
  template <class T, bool isSetMask = true>                                                    \
  KILN_INLINE void Name(KILN_TENSORS, const LocalTensor<uint32_t>& offsets, uint32_t base,     \
                        detail::Mask mask, uint8_t repeatTime, uint16_t repeatStride) {        \
    KILN_MASK_FORM(                                                                            \
        T, T,                                                                                  \
        __kiln_##row<kiln::type_of<T>>(regular.address(), offsets.address(),                   \
                                       indexed.address() + base, repeatStride, repeatTime))    \
  }
KILN_DEFINE(Gather, vgather, dst, src)
KILN_DEFINE(Scatter, vscatter, src, dst)
#undef KILN_DEFINE

template <class T>
KILN_INLINE void Gatherb(KILN_TENSORS, const LocalTensor<uint32_t>& offsets, uint8_t repeatTime,
                         const GatherRepeatParams& params) {
  if constexpr (kiln::kRunsVector) {
    __kiln_vgatherb(dst.address(), offsets.address(), src.address(), params.dstRepStride,
                    params.dstBlkStride, repeatTime);
  }
}

namespace detail {

template <class T>
KILN_INLINE uint64_t gather_mask(KILN_TENSORS, uint64_t bits, uint8_t pattern, bool counted,
                                 uint32_t count, const GatherMaskParams& params) {
  if constexpr (!kiln::kRunsVector) return 0;
  const Counting<> counting(counted ? count : ONE_REPEAT_BYTE_SIZE / sizeof(T));
  __kiln_vreducev2<kiln::type_of<T>>(dst.address(), src.address(), bits, params.repeatTimes,
                                     params.src0BlockStride, pattern, params.src0RepeatStride,
                                     params.src1RepeatStride);
  return get_rsvd_cnt();
}

}  // namespace detail

template <class T, class U, GatherMaskMode = defaultGatherMaskMode>
KILN_INLINE void GatherMask(KILN_TENSORS, const LocalTensor<U>& pattern, bool reduceMode,
                            uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
  rsvdCnt = detail::gather_mask(dst, src, pattern.address(), 0, reduceMode, mask, params);
}
template <class T, GatherMaskMode = defaultGatherMaskMode>
KILN_INLINE void GatherMask(KILN_TENSORS, uint8_t pattern, bool reduceMode, uint32_t mask,
                            const GatherMaskParams& params, uint64_t& rsvdCnt) {
  rsvdCnt = detail::gather_mask(dst, src, 0, pattern, reduceMode, mask, params);
}

template <class T>
KILN_INLINE void Transpose(KILN_TENSORS) {
  if constexpr (kiln::kRunsVector)
    vtranspose((__ubuf__ T*)dst.address(), (__ubuf__ T*)src.address());
}

template <class T>
KILN_INLINE void Transpose(KILN_TENSORS, const LocalTensor<uint8_t>& /*sharedTmpBuffer*/,
                           const TransposeParamsExt& params) {
  const TransposeType type = params.transposeType;
  if (!kiln::kRunsVector || type == TransposeType::TRANSPOSE_TYPE_NONE) return;
  if (type == TransposeType::TRANSPOSE_ND2ND_B16)
    return __kiln_vtranspose(dst.address(), src.address());
  const uint32_t pixels = params.hSize * params.wSize;
  const bool channels_first = type == TransposeType::TRANSPOSE_NCHW2NHWC;
  for (uint32_t n = 0; n < params.nSize; ++n) {
    const uint32_t start = n * params.cSize * pixels;
    __kiln_vtranspose_matrix<kiln::type_of<T>>(dst[start].address(), src[start].address(),
                                               channels_first ? params.cSize : pixels,
                                               channels_first ? pixels : params.cSize);
  }
}

#undef KILN_TENSORS

namespace detail {

template <class T>
KILN_INLINE void transpose_lists(const TransDataTo5HDParams& params) {
  __kiln_vnchwconv<kiln::type_of<T>>(VA0, VA2, params.repeatTimes, params.dstRepStride,
                                     params.srcRepStride, params.dstHighHalf, params.srcHighHalf);
}

}  // namespace detail

template <class T>
KILN_INLINE void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                                const TransDataTo5HDParams& params) {
  if constexpr (!kiln::kRunsVector) return;
  set_va_reg_sb(VA0, dstList);
  set_va_reg_sb(VA1, dstList + 8);
  set_va_reg_sb(VA2, srcList);
  set_va_reg_sb(VA3, srcList + 8);
  detail::transpose_lists<T>(params);
}

template <class T>
KILN_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const TransDataTo5HDParams& params) {
  uint64_t destinations[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t sources[NCHW_CONV_ADDR_LIST_SIZE];
  for (int32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    destinations[i] = dstList[i].address();
    sources[i] = srcList[i].address();
  }
  TransDataTo5HD<T>(destinations, sources, params);
}

template <class T>
KILN_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dstList,
                                const LocalTensor<uint64_t>& srcList,
                                const TransDataTo5HDParams& params) {
  if constexpr (!kiln::kRunsVector) return;
  __kiln_load_va(VA0, dstList.address());
  __kiln_load_va(VA1, dstList[8].address());
  __kiln_load_va(VA2, srcList.address());
  __kiln_load_va(VA3, srcList[8].address());
  detail::transpose_lists<T>(params);
}

#define KILN_DEFINE(Name, row)                                                                     \
  template <class T>                                                                               \
  KILN_INLINE void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,                    \
                        const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {   \
    if constexpr (!kiln::kRunsVector) return;                                                      \
    __kiln_##row<kiln::type_of<T>>(dst0.address(), dst1.address(), src0.address(), src1.address(), \
                                   count);                                                         \
  }
KILN_DEFINE(Interleave, vinterleave)
KILN_DEFINE(DeInterleave, vdeinterleave)
#undef KILN_DEFINE

template <class T>
KILN_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                              const LocalTensor<T>& src, int32_t srcCount) {
  DeInterleave(dst0, dst1, src, src[srcCount / 2], srcCount / 2);
}

}  // namespace AscendC
