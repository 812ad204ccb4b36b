// DataCopyPad: bursts of any number of bytes.
#pragma once

#include "ascendc/data_copy/into_l1.h"

namespace kiln {

KILN_INLINE AscendC::DataCopyExtParams extended(const AscendC::DataCopyParams& params) {
  return {params.blockCount, params.blockLen, params.srcGap, params.dstGap, 0};
}

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + 31) / 32 * 32; }

}  // namespace kiln

namespace AscendC {

template <class T, TPosition kPosition = TPosition::MAX>
KILN_INLINE void SetPadValue(T value) {
  set_mov_pad_val(kiln::bits_in(value));
  set_pad_val_outtol1(kiln::bits_in(value));
}

// U is T, or uint64_t for the raw bits of DataCopyPadParams.
template <class T, PaddingMode kMode = PaddingMode::Normal, class U = T>
KILN_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                             const DataCopyExtParams& params,
                             const DataCopyPadExtParams<U>& padding) {
  constexpr kiln::Type kType = kiln::raw_type_of<T>;
  constexpr bool kCompact = kMode == PaddingMode::Compact;
  constexpr uint32_t kParts = kCompact ? 0 : (sizeof(T) == 8 ? 2 : 1);
  const uint32_t left = padding.leftPadding * kParts;
  const uint32_t right = padding.rightPadding * kParts;
  const uint64_t padded =
      params.blockLen + (padding.leftPadding + padding.rightPadding) * sizeof(T);
  const uint64_t src_stride = int64_t{params.blockLen} + params.srcStride;
  const uint64_t dst_stride =
      kCompact ? params.blockLen : kiln::whole_blocks(padded) + uint64_t(params.dstStride) * 32;
  if (dst.space() == kiln::Space::l1) {
    if constexpr (kiln::kRunsCube) {
      if (padding.isPad) set_pad_val_outtol1(kiln::bits_in(padding.paddingValue));
      __kiln_copy_gm_to_cbuf_align_v2<kType>(dst.address(), src.address(), params.blockCount,
                                             params.blockLen, src_stride, dst_stride, left, right,
                                             true);
    }
  } else if (dst.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopyPad");
  } else if constexpr (kiln::kRunsVector) {
    if (padding.isPad) set_mov_pad_val(kiln::bits_in(padding.paddingValue));
    const bool unset = kiln::pads_at_random(left, right);
    if constexpr (KILN_ARCH == 2201 && !kCompact) {
      __kiln_copy_gm_to_ubuf_align<kType>(dst.address(), src.address(), params.blockCount,
                                          params.blockLen, params.srcStride, params.dstStride, left,
                                          right, unset);
    } else {
      __kiln_copy_gm_to_ubuf_align_v2<kType>(dst.address(), src.address(), params.blockCount,
                                             params.blockLen, src_stride, dst_stride, left, right,
                                             padding.isPad, unset);
    }
  }
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
KILN_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                             const DataCopyParams& params, const DataCopyPadParams& padding) {
  DataCopyPad<T, kMode>(dst, src, kiln::extended(params), padding);
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
KILN_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyExtParams& params) {
  if (src.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopyPad");
  } else if constexpr (kiln::kRunsVector && KILN_ARCH == 2201 && kMode == PaddingMode::Normal) {
    __kiln_copy_ubuf_to_gm_align(dst.address(), src.address(), params.blockCount, params.blockLen,
                                 params.srcStride, params.dstStride);
  } else if constexpr (kiln::kRunsVector) {
    const uint64_t src_stride = kMode == PaddingMode::Compact
                                    ? params.blockLen
                                    : kiln::whole_blocks(params.blockLen) + params.srcStride * 32;
    __kiln_copy_ubuf_to_gm_align_v2(dst.address(), src.address(), params.blockCount,
                                    params.blockLen, src_stride,
                                    int64_t{params.blockLen} + params.dstStride);
  }
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
KILN_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyParams& params) {
  DataCopyPad<T, kMode>(dst, src, kiln::extended(params));
}

// From UB to TSCM: out to GM by `params`, then in as NZ.
template <class T>
KILN_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyExtParams& params, const Nd2NzParams& to_nz) {
  if constexpr (kiln::kRunsVector) {
    if (kiln::cube_service.copy == nullptr) {
      kiln::refuse("DataCopyPad from UB to L1 goes through GM and the AIC of a Matmul object",
                   "call REGIST_MATMUL_OBJ first, in a mixed kernel");
    }
    const uint64_t staged = kiln::cube_service.staging + src.address();
    __kiln_pipe_barrier(PIPE_ALL);
    __kiln_copy_ubuf_to_gm_align(staged, src.address(), params.blockCount, params.blockLen,
                                 params.srcStride, params.dstStride);
    kiln::cube_service.copy(kiln::to_nz<T>(dst.address(), staged, to_nz));
  }
}

template <class T>
KILN_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyParams& params, const Nd2NzParams& to_nz) {
  DataCopyPad(dst, src, kiln::extended(params), to_nz);
}

}  // namespace AscendC
