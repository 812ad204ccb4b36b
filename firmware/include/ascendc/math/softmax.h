// SoftMax along the rows of a matrix, computed in float.
#pragma once

#include "ascendc/math/workspace.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

// The shape with its padding, then without.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

namespace detail {

// The rows that are in work together. One row is walked in counter mode. Several take one repeat
// each, in strips of 64 columns.
class SoftmaxRows {
 public:
  static constexpr uint32_t kLanes = kRepeatLanes<float>;
  static constexpr uint32_t kBytesPerRow = ONE_REPEAT_BYTE_SIZE + ONE_BLK_SIZE;

  KILN_INLINE SoftmaxRows(uint32_t rows, const SoftMaxShapeInfo& shape,
                          const LocalTensor<float>& space)
      : rows_(rows),
        pitch_(shape.srcK),
        cols_(shape.oriSrcK),
        strip_(space),
        values_(space[rows * kLanes]) {}

  // Leaves each row's result in a block of its own, for `combine` and `store`.
  template <ReduceType kReduction>
  KILN_INLINE void reduce(const LocalTensor<float>& matrix) const {
    if (rows_ == 1) {
      reduce_all<float>(kReduction, values_.address(), matrix.address(), cols_);
    } else {
      const uint32_t width = Std::min(cols_, kLanes);
      Copy(strip_, matrix, width, rows_, {1, 1, 8, row_blocks()});
      for (uint32_t col = kLanes; col < cols_; col += kLanes) {
        order_vector();
        const BinaryRepeatParams walk(1, 1, 1, 8, 8, row_blocks());
        if constexpr (kReduction == ReduceType::MAX) {
          Max(strip_, strip_, matrix[col], Std::min(cols_ - col, kLanes), rows_, walk);
        } else {
          Add(strip_, strip_, matrix[col], Std::min(cols_ - col, kLanes), rows_, walk);
        }
      }
      order_vector();
      ReduceRepeat<kReduction>(values_, strip_, width, rows_, 1, 1, 8,
                               ReduceOrder::ORDER_ONLY_VALUE);
    }
    order_vector();
    Brcb(strip_, values_, DivCeil(rows_, 8), {1, 8});
    order_vector();
  }

  // Subtracts each row's result from it, or divides by it.
  template <bool kDivides>
  KILN_INLINE void combine(const LocalTensor<float>& dst, const LocalTensor<float>& src) const {
    const auto run = [&](uint32_t col, uint8_t repeats, const BinaryRepeatParams& walk) {
      if constexpr (kDivides) {
        Div<float, false>(dst[col], src[col], strip_, MASK_PLACEHOLDER, repeats, walk);
      } else {
        Sub<float, false>(dst[col], src[col], strip_, MASK_PLACEHOLDER, repeats, walk);
      }
    };
    if (rows_ == 1) {
      const Counting<> counting(pitch_);
      run(0, 1, {1, 1, 0, 8, 8, 0});
    }
    for (uint32_t col = 0; rows_ > 1 && col < pitch_; col += kLanes) {
      apply<true, float>(Std::min(pitch_ - col, kLanes));
      run(col, rows_, BinaryRepeatParams(1, 1, 0, row_blocks(), row_blocks(), 1));
    }
    order_vector();
  }

  // Fills a block of `dst` for each row.
  template <class T>
  KILN_INLINE void store(const LocalTensor<T>& dst) const {
    if constexpr (std::is_same_v<T, half>) {
      Cast(dst, strip_, RoundMode::CAST_NONE, kBlockLanes<half>, rows_, {1, 0, 1, 1});
    } else {
      Copy(dst, strip_, rows_ * kBlockLanes<float>);
    }
    order_vector();
  }

 private:
  KILN_INLINE uint16_t row_blocks() const { return pitch_ / kBlockLanes<float>; }

  uint32_t rows_;
  uint32_t pitch_;
  uint32_t cols_;
  LocalTensor<float> strip_;   // 64 partial results for each row, and later its block
  LocalTensor<float> values_;  // one result for each row
};

template <class T>
KILN_INLINE SoftMaxShapeInfo softmax_shape(const SoftMaxTiling& tiling, SoftMaxShapeInfo shape) {
  if (shape.srcM == 0 || shape.srcK == 0)
    shape = {tiling.srcM, tiling.srcK, tiling.srcM, tiling.srcK};
  if (shape.oriSrcK == 0 || shape.oriSrcK > shape.srcK || shape.srcK % kBlockLanes<T> != 0) {
    __kiln_report_finding(kiln::Finding::align, kiln::Severity::fatal,
                          "SoftMax is given rows of %d elements, padded to %d",
                          "pass a SoftMaxShapeInfo whose srcK is oriSrcK rounded up to 32 bytes",
                          shape.oriSrcK, shape.srcK);
  }
  return shape;
}

// `sums` and `maxima` may be null.
template <class T, class U>
KILN_INLINE void softmax(const LocalTensor<T>& dst, const LocalTensor<U>* sums,
                         const LocalTensor<U>* maxima, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& space, const SoftMaxShapeInfo& shape) {
  constexpr bool kWidens = std::is_same_v<T, half>;
  const uint32_t row_bytes = SoftmaxRows::kBytesPerRow + (kWidens ? shape.srcK * sizeof(float) : 0);
  require_space("SoftMax", space, row_bytes);
  const bool strided = shape.srcK / kBlockLanes<float> <= UINT8_MAX;
  const uint32_t step = strided ? Std::min(space.GetLength() / row_bytes, MAX_REPEAT_TIMES) : 1;
  for (uint32_t row = 0; row < shape.srcM; row += step) {
    const uint32_t group = Std::min(step, shape.srcM - row);
    const uint32_t count = group * shape.srcK;
    const SoftmaxRows rows(group, shape, space.ReinterpretCast<float>());
    LocalTensor<float> in = src[row * shape.srcK].template ReinterpretCast<float>();
    LocalTensor<float> out = dst[row * shape.srcK].template ReinterpretCast<float>();
    order_vector();
    if constexpr (kWidens) {
      in = out = space[group * SoftmaxRows::kBytesPerRow].ReinterpretCast<float>();
      Cast(in, src[row * shape.srcK], RoundMode::CAST_NONE, count);
      order_vector();
    }
    rows.reduce<ReduceType::MAX>(in);
    if (maxima != nullptr) rows.store((*maxima)[row * kBlockLanes<U>]);
    rows.combine<false>(out, in);
    Exp(out, out, count);
    order_vector();
    rows.reduce<ReduceType::SUM>(out);
    if (sums != nullptr) rows.store((*sums)[row * kBlockLanes<U>]);
    rows.combine<true>(out, out);
    if constexpr (kWidens) Cast(dst[row * shape.srcK], out, RoundMode::CAST_NONE, count);
  }
  ResetMask();
  order_vector();
}

}  // namespace detail

// `sums` and `maxima` get a block for each row, filled with its value.
template <class = void, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class T,
          class U>
KILN_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums,
                         const LocalTensor<U>& maxima, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& space, const SoftMaxTiling& tiling,
                         const SoftMaxShapeInfo& shape = {}) {
  static_assert(detail::kIsFloating<T> && detail::kIsFloating<U>, "SoftMax takes half or float");
  static_assert(!isDataFormatNZ && config.mode == SoftmaxMode::SOFTMAX_NORMAL,
                "the built-in SoftMax takes ND in the normal mode; use --ascendc for the others");
  if constexpr (kiln::kRunsVector) {
    detail::softmax(dst, &sums, &maxima, src, space, detail::softmax_shape<T>(tiling, shape));
  }
}
template <class = void, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class T,
          class U>
KILN_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums,
                         const LocalTensor<U>& maxima, const LocalTensor<T>& src,
                         const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  SoftMax<T, false, false, isDataFormatNZ, config>(dst, sums, maxima, src, detail::spare_ub(),
                                                   tiling, shape);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
KILN_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& space, const SoftMaxTiling& tiling,
                         const SoftMaxShapeInfo& shape = {}) {
  static_assert(detail::kIsFloating<T>, "SoftMax takes half or float");
  if constexpr (kiln::kRunsVector) {
    detail::softmax<T, T>(dst, nullptr, nullptr, src, space,
                          detail::softmax_shape<T>(tiling, shape));
  }
}
template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
KILN_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  SoftMax(dst, src, detail::spare_ub(), tiling, shape);
}

}  // namespace AscendC
