// The parameter structures of DataCopy and DataCopyPad. Their constructors narrow as the vendor's
// do, and let a braced list hold any integers that are constant.
#pragma once

#include "ascendc/tensor.h"
#include "cce/dma.h"

namespace kiln {
// Some fields are wider on 351x.
template <class Narrow, class Wide>
using widened_t = std::conditional_t<KILN_ARCH == 2201, Narrow, Wide>;
}  // namespace kiln

namespace AscendC {

inline constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;

struct DataCopyParams {
  constexpr DataCopyParams() {}
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
};

struct DataCopyExtParams {
  using Gap = kiln::widened_t<uint32_t, int64_t>;

  constexpr DataCopyExtParams() {}
  constexpr DataCopyExtParams(uint16_t count, uint32_t bytes, Gap src_gap, Gap dst_gap, uint32_t)
      : blockCount(count), blockLen(bytes), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0;
  Gap dstStride = 0;
  uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() {}
  constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = {};
};
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

enum class PaddingMode : uint8_t { Normal, Compact };

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// Of older chips. These two accept it and copy as without it.
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

struct Nd2NzParams {
  using Size = kiln::widened_t<uint16_t, uint32_t>;
  using Stride = kiln::widened_t<uint16_t, uint64_t>;

  constexpr Nd2NzParams() {}
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, Size cols, Stride src_matrix_stride,
                        Stride src_stride, uint16_t column_blocks, uint16_t row_blocks,
                        Size dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(src_stride),
        dstNzC0Stride(column_blocks),
        dstNzNStride(row_blocks),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  Size dValue = 0;
  Stride srcNdMatrixStride = 0;
  Stride srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  Size dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  constexpr Dn2NzParams() {}
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t cols, uint64_t src_matrix_stride,
                        uint64_t src_stride, uint16_t column_blocks, uint16_t row_blocks,
                        uint32_t dst_matrix_stride)
      : dnNum(matrices),
        nValue(rows),
        dValue(cols),
        srcDnMatrixStride(src_matrix_stride),
        srcDValue(src_stride),
        dstNzC0Stride(column_blocks),
        dstNzNStride(row_blocks),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() {}
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t cols,
                            uint16_t src_matrix_stride, uint16_t src_rows, uint16_t dst_stride,
                            uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(src_rows),
        dstDStride(dst_stride),
        dstNdMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

struct SliceInfo {
  constexpr SliceInfo() {}
  constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t size = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(size) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = ONE_BLK_SIZE - 1;
  uint32_t stride = 0;
  uint32_t burstLen = ONE_BLK_SIZE;
  uint32_t shapeValue = 0;
};

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
  constexpr LoopModeParams() {}
  constexpr LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src_stride1,
                           uint64_t dst_stride1, uint64_t src_stride2, uint64_t dst_stride2)
      : loop1Size(size1),
        loop2Size(size2),
        loop1SrcStride(src_stride1),
        loop1DstStride(dst_stride1),
        loop2SrcStride(src_stride2),
        loop2DstStride(dst_stride2) {}

  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;  // if set, for every dimension
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

template <uint8_t kDimensions>
struct NdDmaLoopInfo {
  static_assert(kDimensions >= 1 && kDimensions <= 5, "a copy has 1 to 5 dimensions");

  uint64_t loopSrcStride[kDimensions] = {};
  uint32_t loopDstStride[kDimensions] = {};
  uint32_t loopSize[kDimensions] = {};
  uint8_t loopLpSize[kDimensions] = {};
  uint8_t loopRpSize[kDimensions] = {};
};

template <class T, uint8_t kDimensions>
struct NdDmaParams {
  NdDmaLoopInfo<kDimensions> loopInfo;
  T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig;
template <uint8_t kDimensions>
using MultiCopyLoopInfo = NdDmaLoopInfo<kDimensions>;
template <class T, uint8_t kDimensions>
using MultiCopyParams = NdDmaParams<T, kDimensions>;

}  // namespace AscendC
