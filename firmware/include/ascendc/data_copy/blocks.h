// DataCopy in whole blocks.
#pragma once

#include "ascendc/data_copy/into_l1.h"

namespace kiln {

template <class T>
KILN_INLINE AscendC::DataCopyParams one_burst(uint32_t count) {
  const uint64_t bytes = bytes_of<T>(count);
  rules::check_copy_count(count, bytes);
  if (bytes / 32 > UINT16_MAX) {
    __kiln_report_finding(Finding::bounds, Severity::fatal,
                          "DataCopy of %d bytes is larger than any buffer", "check the count",
                          bytes);
  }
  return {1, static_cast<uint16_t>(bytes / 32), 0, 0};
}

// The calls that this core skips must not report either.
KILN_INLINE bool runs_copy(Space space) {
  if (space == Space::ub) return kRunsVector;
  return kRunsCube || (space == Space::l1 && cube_service.copy != nullptr);
}

// With `unit` blocks to a length and to a destination gap.
template <class T>
KILN_INLINE void copy_to_table(Space space, uint64_t dst, uint64_t src,
                               const AscendC::DataCopyParams& params, uint32_t unit) {
  const uint32_t blocks = params.blockLen * unit;
  if (space == Space::fb) {
    __kiln_copy_cbuf_to_fbuf(dst, src, params.blockCount, blocks, params.srcGap,
                             params.dstGap * unit);
  } else {
    constexpr bool kWidens = type_of<T> == Type::f16 || type_of<T> == Type::bf16;
    __kiln_copy_cbuf_to_bt<kWidens ? type_of<T> : Type::u32>(dst, src, params.blockCount, blocks,
                                                             params.srcGap, params.dstGap * unit);
  }
}

KILN_INLINE void copy_ub_to_l1(uint64_t dst, uint64_t src, const AscendC::DataCopyParams& params) {
  if (!detours_to_l1()) {
    return __kiln_copy_ubuf_to_cbuf(dst, src, params.blockCount, params.blockLen, params.srcGap,
                                    params.dstGap);
  }
  __kiln_pipe_barrier(PIPE_ALL);
  __kiln_copy_ubuf_to_gm(cube_service.staging + src, src, params.blockCount, params.blockLen,
                         params.srcGap, 0);
  cube_service.copy(
      {dst, cube_service.staging + src, 0, params.blockCount, params.blockLen, 0, params.dstGap});
}

}  // namespace kiln

namespace AscendC {

template <class T>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const DataCopyParams& params) {
  if (dst.space() == kiln::Space::l1) {
    kiln::copy_into_l1({dst.address(), src.address(), 0, params.blockCount, params.blockLen,
                        params.srcGap, params.dstGap});
  } else if (dst.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopy");
  } else if constexpr (kiln::kRunsVector && KILN_ARCH == 2201) {
    __kiln_copy_gm_to_ubuf(dst.address(), src.address(), params.blockCount, params.blockLen,
                           params.srcGap, params.dstGap);
  } else if constexpr (kiln::kRunsVector) {  // the form that loop mode applies to
    __kiln_copy_gm_to_ubuf_align_v2<kiln::Type::u8>(
        dst.address(), src.address(), params.blockCount, params.blockLen * 32,
        (params.blockLen + params.srcGap) * 32, (params.blockLen + params.dstGap) * 32);
  }
}

template <class T>
KILN_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const DataCopyParams& params) {
  if (src.space() == kiln::Space::l1) {
    if constexpr (kiln::kRunsCube) {
      __kiln_copy_cbuf_to_gm(dst.address(), src.address(), params.blockCount, params.blockLen,
                             params.srcGap, params.dstGap);
    }
  } else if (src.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopy");
  } else if constexpr (kiln::kRunsVector && KILN_ARCH == 2201) {
    __kiln_copy_ubuf_to_gm(dst.address(), src.address(), params.blockCount, params.blockLen,
                           params.srcGap, params.dstGap);
  } else if constexpr (kiln::kRunsVector) {
    __kiln_copy_ubuf_to_gm_align_v2(dst.address(), src.address(), params.blockCount,
                                    params.blockLen * 32, (params.blockLen + params.srcGap) * 32,
                                    (params.blockLen + params.dstGap) * 32);
  }
}

template <class T, uint8_t kAiv = 0>
KILN_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const DataCopyParams& params) {
  if constexpr (kiln::kRunsCube) {
    __kiln_copy_cbuf_to_ubuf(dst.address(), src.address(), params.blockCount, params.blockLen,
                             params.srcGap, params.dstGap, kAiv);
  }
}

template <class T, uint8_t kAiv = 0>
KILN_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                uint32_t count) {
  if constexpr (kiln::kRunsCube) DataCopyL1ToUB<T, kAiv>(dst, src, kiln::one_burst<T>(count));
}

// Only the bias table takes another type than its source's. Into it, lengths count 64 bytes on
// 220x, and into the Fixpipe buffer 128.
template <class T, class U>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                          const DataCopyParams& params) {
  using kiln::Space;
  constexpr bool kSame = std::is_same_v<T, U>;
  if (src.space() == Space::l1 && (dst.space() == Space::bt || dst.space() == Space::fb)) {
    const uint32_t unit = dst.space() == Space::fb ? 4 : (KILN_ARCH == 2201 ? 2 : 1);
    if constexpr (kiln::kRunsCube) {
      kiln::copy_to_table<U>(dst.space(), dst.address(), src.address(), params, unit);
    }
  } else if (kSame && src.space() == Space::ub && dst.space() == Space::ub) {
    if constexpr (kiln::kRunsVector) {
      __kiln_copy_ubuf_to_ubuf(dst.address(), src.address(), params.blockCount, params.blockLen,
                               params.srcGap, params.dstGap);
    }
  } else if (kSame && src.space() == Space::ub && dst.space() == Space::l1) {
    if constexpr (kiln::kRunsVector) kiln::copy_ub_to_l1(dst.address(), src.address(), params);
  } else if (kSame && src.space() == Space::l1 && dst.space() == Space::ub) {
    DataCopyL1ToUB(dst, src.template ReinterpretCast<T>(), params);
  } else {
    kiln::refuse_path("DataCopy");
  }
}

template <class T>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
  if (kiln::runs_copy(dst.space())) DataCopy(dst, src, kiln::one_burst<T>(count));
}

template <class T>
KILN_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  if (kiln::runs_copy(src.space())) DataCopy(dst, src, kiln::one_burst<T>(count));
}

template <class T>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  if (!kiln::runs_copy(src.space())) return;
  const DataCopyParams burst = kiln::one_burst<T>(count);
  if (dst.space() != kiln::Space::bt && dst.space() != kiln::Space::fb) {
    DataCopy(dst, src, burst);
  } else if constexpr (kiln::kRunsCube) {
    kiln::copy_to_table<T>(dst.space(), dst.address(), src.address(), burst, 1);
  }
}

template <class Destination, class Source>
KILN_INLINE void DataCopy(const Destination& dst, const Source& src, const DataCopyParams& params,
                          const DataCopyEnhancedParams&) {
  DataCopy(dst, src, params);
}

KILN_INLINE void SetLoopModePara(const LoopModeParams& params, DataCopyMVType direction) {
  if constexpr (KILN_ARCH == 2201) {
    kiln::refuse("this chip has no loop mode", "write the two loops around the copy");
  }
  const uint64_t sizes = uint64_t{params.loop2Size} << 21 | params.loop1Size;
  if (direction == DataCopyMVType::OUT_TO_UB) {
    set_loop_size_outtoub(sizes);
    set_loop1_stride_outtoub(params.loop1DstStride << 40 | params.loop1SrcStride);
    set_loop2_stride_outtoub(params.loop2DstStride << 40 | params.loop2SrcStride);
  } else {
    set_loop_size_ubtoout(sizes);
    set_loop1_stride_ubtoout(params.loop1SrcStride << 40 | params.loop1DstStride);
    set_loop2_stride_ubtoout(params.loop2SrcStride << 40 | params.loop2DstStride);
  }
}

KILN_INLINE void ResetLoopModePara(DataCopyMVType direction) {
  SetLoopModePara({1, 1, 0, 0, 0, 0}, direction);
}

}  // namespace AscendC
