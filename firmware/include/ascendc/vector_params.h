// The enumerations and parameter structures of the vector API.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

// clang-format off
enum class RoundMode : int8_t {
  UNKNOWN = -1, CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD,
  CAST_HYBRID,
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class ReduceType { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX,
};
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE, TRANSPOSE_ND2ND_B16 = 10, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
};

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class DivAlgo {
  INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE,
};
enum class SqrtAlgo {
  INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE,
};
enum class RsqrtAlgo {
  INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE,
};
// clang-format on

// The algorithms from `kFirstExact` on keep subnormals.
template <class Algo, Algo kFirstExact>
struct PrecisionConfig {
  Algo algo = Algo::INTRINSIC;

  constexpr bool keeps_subnormals() const { return algo >= kFirstExact; }
};
using ExpConfig = PrecisionConfig<ExpAlgo, ExpAlgo::PRECISION_1ULP_FTZ_FALSE>;
using LnConfig = PrecisionConfig<LnAlgo, LnAlgo::PRECISION_1ULP_FTZ_FALSE>;
using ReciprocalConfig = PrecisionConfig<ReciprocalAlgo, ReciprocalAlgo::PRECISION_1ULP_FTZ_FALSE>;
using DivConfig = PrecisionConfig<DivAlgo, DivAlgo::PRECISION_0ULP_FTZ_FALSE>;
using SqrtConfig = PrecisionConfig<SqrtAlgo, SqrtAlgo::PRECISION_0ULP_FTZ_FALSE>;
using RsqrtConfig = PrecisionConfig<RsqrtAlgo, RsqrtAlgo::PRECISION_0ULP_FTZ_FALSE>;
inline constexpr ExpConfig DEFAULT_EXP_CONFIG;
inline constexpr LnConfig DEFAULT_LN_CONFIG;
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG;
inline constexpr DivConfig DEFAULT_DIV_CONFIG;
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG;
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG;

// When both sources are tensors, which one stands for its first element.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;
inline constexpr int32_t VDEQ_TENSOR_SIZE = 16;
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct UnaryRepeatParams {
  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;

  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat,
                              uint8_t src_repeat)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}
};

struct BinaryRepeatParams {
  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;

  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t dst_block, uint8_t src0_block, uint8_t src1_block,
                               uint8_t dst_repeat, uint8_t src0_repeat, uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}
};

struct CopyRepeatParams {
  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;

  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat,
                             uint16_t src_repeat)
      : dstStride(dst_block),
        srcStride(src_block),
        dstRepeatSize(dst_repeat),
        srcRepeatSize(src_repeat) {}
};

struct BrcbRepeatParams {
  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;

  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(uint16_t block, uint16_t repeat)
      : dstBlkStride(block), dstRepStride(repeat) {}
};

struct GatherRepeatParams {
  uint8_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;

  constexpr GatherRepeatParams() = default;
  constexpr GatherRepeatParams(uint8_t block, uint8_t repeat)
      : dstBlkStride(block), dstRepStride(repeat) {}
};

struct GatherMaskParams {
  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;

  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(uint8_t src0_block, uint16_t repeats, uint16_t src0_repeat,
                             uint8_t src1_repeat)
      : src0BlockStride(src0_block),
        repeatTimes(repeats),
        src0RepeatStride(src0_repeat),
        src1RepeatStride(src1_repeat) {}
};

struct TransDataTo5HDParams {
  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;

  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_repeat,
                                 uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}
};

struct TransposeParamsExt {
  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

struct VdeqInfo {
  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

  constexpr VdeqInfo() = default;
  constexpr VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs) {
    for (int32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = signs[i];
    }
  }
};

struct MrgSort4Info {
  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;

  constexpr MrgSort4Info() = default;
  constexpr MrgSort4Info(const uint16_t* lengths, bool stop, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stop),
        validBit(valid),
        repeatTimes(repeats) {}
};

template <class T>
struct MrgSortSrcList {
  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;

  constexpr MrgSortSrcList() = default;
  constexpr MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b,
                           const LocalTensor<T>& c, const LocalTensor<T>& d)
      : src1(a), src2(b), src3(c), src4(d) {}
};

}  // namespace AscendC
