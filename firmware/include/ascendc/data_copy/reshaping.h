// The forms of DataCopy that change a layout: to and from NZ, slices, and N dimensions. Between GM
// and UB the first three are loops of plain copies, as on the chip.
#pragma once

#include "ascendc/data_copy/into_l1.h"

namespace kiln {

// Calls visit(dst, src, bytes) for each column of blocks of each matrix.
template <class Visit>
KILN_INLINE void for_each_block_column(const L1Copy& copy, Visit visit) {
  const uint64_t row_bytes = copy.cols * copy.element;
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t x = 0; x < row_bytes; x += 32) {
      visit(copy.dst + matrix * copy.dst_matrix_stride + x * copy.dst_stride,
            copy.src + matrix * copy.src_matrix_stride + x,
            row_bytes - x < 32 ? row_bytes - x : 32);
    }
  }
}

// Where the slices of one side of a copy lie, in elements.
struct Slices {
  const AscendC::SliceInfo* info;
  uint32_t dimensions;
  uint32_t burst;

  KILN_INLINE uint32_t step(uint32_t i) const { return (i == 0 ? burst : 1) + info[i].stride; }
  KILN_INLINE uint32_t count(uint32_t i) const {
    return (info[i].endIndex - info[i].startIndex + 1 + info[i].stride) / step(i);
  }
  KILN_INLINE uint32_t rows() const {
    uint32_t product = 1;
    for (uint32_t i = 1; i < dimensions; ++i) product *= count(i);
    return product;
  }
  KILN_INLINE uint64_t row_start(uint32_t row) const {
    uint64_t start = info[0].startIndex;
    uint64_t pitch = 1;
    for (uint32_t i = 1; i < dimensions; row /= count(i++)) {
      pitch *= info[i - 1].shapeValue;
      start += (info[i].startIndex + row % count(i) * step(i)) * pitch;
    }
    return start;
  }
};

template <class T, bool kInbound>
KILN_INLINE void copy_slices(uint64_t ub, const AscendC::SliceInfo* ub_info, uint64_t gm,
                             const AscendC::SliceInfo* gm_info, uint32_t dimensions) {
  const uint32_t bytes = gm_info[0].burstLen * 32;
  const Slices near{ub_info, dimensions, uint32_t(bytes / sizeof(T))};
  const Slices far{gm_info, dimensions, near.burst};
  if (bytes == 0 || ub_info[0].burstLen != gm_info[0].burstLen || near.count(0) != far.count(0) ||
      near.rows() != far.rows() || ub_info[0].stride * sizeof(T) % 32 != 0) {
    __kiln_report_finding(Finding::illegal, Severity::fatal,
                          "the slices of the source and of the destination do not match",
                          "give both the same burstLen and number of slices, and UB a stride of "
                          "whole blocks");
  }
  const uint32_t ub_gap = ub_info[0].stride * sizeof(T) / 32;
  const uint32_t gm_gap = gm_info[0].stride * sizeof(T);
  for (uint32_t row = 0; row < far.rows(); ++row) {
    const uint64_t here = ub + near.row_start(row) * sizeof(T);
    const uint64_t there = gm + far.row_start(row) * sizeof(T);
    if constexpr (kInbound) {
      __kiln_copy_gm_to_ubuf_align<raw_type_of<T>>(here, there, far.count(0), bytes, gm_gap,
                                                   ub_gap);
    } else {
      __kiln_copy_ubuf_to_gm_align(there, here, far.count(0), bytes, ub_gap, gm_gap);
    }
  }
}

}  // namespace kiln

namespace AscendC {

template <class T, bool kC0Of4 = false>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const Nd2NzParams& params) {
  const kiln::L1Copy copy = kiln::to_nz<T>(dst.address(), src.address(), params, kC0Of4);
  if (dst.space() == kiln::Space::l1) {
    kiln::copy_into_l1(copy);
  } else if (dst.space() != kiln::Space::ub || kC0Of4) {
    kiln::refuse_path("DataCopy from ND to NZ");
  } else if constexpr (kiln::kRunsVector) {
    const uint64_t pad_value = __kiln_sreg_get(kiln::SpecialRegister::pad_value);
    __kiln_sreg_set(kiln::SpecialRegister::pad_value, 0);
    kiln::for_each_block_column(copy, [&](uint64_t to, uint64_t from, uint64_t bytes) {
      __kiln_copy_gm_to_ubuf_align<kiln::raw_type_of<T>>(
          to, from, copy.rows, bytes, copy.src_stride - bytes, copy.row_blocks - 1, 0,
          (32 - bytes) / sizeof(T));
    });
    __kiln_sreg_set(kiln::SpecialRegister::pad_value, pad_value);
  }
}

// From UB, where rows start on blocks, to L1.
template <class T>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const Nd2NzParams& params) {
  kiln::L1Copy copy = kiln::to_nz<T>(dst.address(), src.address(), params);
  if (dst.space() != kiln::Space::l1 || src.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopy from ND to NZ");
  } else if constexpr (kiln::kRunsVector) {
    if (copy.matrices * copy.rows * copy.cols == 0) return;
    if (kiln::detours_to_l1()) {
      __kiln_pipe_barrier(PIPE_ALL);
      copy.src += kiln::cube_service.staging;
      __kiln_copy_ubuf_to_gm_align(copy.src, src.address(), 1,
                                   (copy.matrices - 1) * copy.src_matrix_stride +
                                       (copy.rows - 1) * copy.src_stride + copy.cols * sizeof(T));
      return kiln::cube_service.copy(copy);
    }
    if (copy.src_stride % 32 != 0) {
      __kiln_report_finding(kiln::Finding::align, kiln::Severity::fatal,
                            "rows of %d bytes in UB do not start on blocks",
                            "make srcDValue a multiple of 32 bytes", copy.src_stride);
    }
    kiln::for_each_block_column(copy, [&](uint64_t to, uint64_t from, uint64_t) {
      __kiln_copy_ubuf_to_cbuf(to, from, copy.rows, 1, copy.src_stride / 32 - 1,
                               copy.row_blocks - 1);
    });
  }
}

template <class T, bool kC0Of4 = false>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const Dn2NzParams& params) {
  if (dst.space() != kiln::Space::l1) {
    kiln::refuse_path("DataCopy from DN to NZ");
  } else if constexpr (kiln::kRunsCube) {
    __kiln_copy_gm_to_cbuf_dn2nz<kiln::raw_type_of<T>>(
        dst.address(), src.address(), params.nValue, params.dValue, params.srcDValue * sizeof(T),
        params.dstNzC0Stride, params.dstNzNStride, params.dnNum,
        params.srcDnMatrixStride * sizeof(T), params.dstNzMatrixStride * sizeof(T), kC0Of4);
  }
}

// The fractals are 16 elements wide whatever the type.
template <class T>
KILN_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const Nz2NdParamsFull& params) {
  static_assert(sizeof(T) >= 2, "NZ to ND takes elements of at least 16 bits");
  if (src.space() != kiln::Space::ub) {
    kiln::refuse_path("DataCopy from NZ to ND");
  } else if constexpr (kiln::kRunsVector) {
    if (params.dValue % 16 != 0) {
      __kiln_report_finding(kiln::Finding::align, kiln::Severity::error,
                            "NZ to ND copies only whole fractals, and dValue is %d",
                            "make dValue a multiple of 16", params.dValue);
    }
    for (uint32_t matrix = 0; matrix < params.ndNum; ++matrix) {
      for (uint32_t col = 0; col + 16 <= params.dValue; col += 16) {
        __kiln_copy_ubuf_to_gm_align(
            dst[matrix * params.dstNdMatrixStride + col].address(),
            src[matrix * params.srcNdMatrixStride * 256 + col * params.srcNStride].address(),
            params.nValue, 16 * sizeof(T), 0, (params.dstDStride - 16) * sizeof(T));
      }
    }
  }
}

template <class T>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const SliceInfo dst_slices[], const SliceInfo src_slices[],
                          uint32_t dimensions = 1) {
  if constexpr (kiln::kRunsVector) {
    kiln::copy_slices<T, true>(dst.address(), dst_slices, src.address(), src_slices, dimensions);
  }
}

template <class T>
KILN_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const SliceInfo dst_slices[], const SliceInfo src_slices[],
                          uint32_t dimensions = 1) {
  if constexpr (kiln::kRunsVector) {
    kiln::copy_slices<T, false>(src.address(), src_slices, dst.address(), dst_slices, dimensions);
  }
}

template <class T, uint8_t kDimensions, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
KILN_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const NdDmaParams<T, kDimensions>& params) {
  if constexpr (kiln::kRunsVector) {
    NdDmaLoopInfo<5> all{{}, {}, {1, 1, 1, 1, 1}};
    uint64_t left = 0;
    uint64_t right = 0;
    for (uint32_t i = 0; i < kDimensions; ++i) {
      all.loopSize[i] = params.loopInfo.loopSize[i];
      all.loopSrcStride[i] = params.loopInfo.loopSrcStride[i];
      all.loopDstStride[i] = params.loopInfo.loopDstStride[i];
      const auto pad = [i](uint16_t common, uint8_t own) {
        return uint64_t(common == NdDmaConfig::unsetPad ? own : common) << (8 * i);
      };
      left |= pad(kConfig.loopLpSize, params.loopInfo.loopLpSize[i]);
      right |= pad(kConfig.loopRpSize, params.loopInfo.loopRpSize[i]);
    }
#define KILN_DIMENSION(i) all.loopSize[i], all.loopSrcStride[i], all.loopDstStride[i]
    __kiln_nddma_out_to_ub<sizeof(T) == 8 ? kiln::Type::u64 : kiln::raw_type_of<T>>(
        dst.address(), src.address(), KILN_DIMENSION(0), KILN_DIMENSION(1), KILN_DIMENSION(2),
        KILN_DIMENSION(3), KILN_DIMENSION(4), left, right, !kConfig.isNearestValueMode,
        kiln::bits_in(params.constantValue));
#undef KILN_DIMENSION
  }
}

KILN_INLINE void NdDmaDci() { nd_dma_dci(); }

}  // namespace AscendC
