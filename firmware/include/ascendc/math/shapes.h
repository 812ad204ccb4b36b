// Sequences, broadcasts and sums of rows.
#pragma once

#include "ascendc/data_copy.h"
#include "ascendc/math/workspace.h"

namespace AscendC {

template <class T>
KILN_INLINE void Arange(const LocalTensor<T>& dst, T first, T step, int32_t count) {
  if constexpr (kiln::kRunsVector) {
    detail::order_vector();
    CreateVecIndex(dst, 0, count);
    detail::order_vector();
    Muls(dst, dst, step, count);
    detail::order_vector();
    Adds(dst, dst, first, count);
    detail::order_vector();
  }
}

struct SumParams {
  uint32_t outter = 1;  // rows
  uint32_t inner;       // elements from one row to the next
  uint32_t n;           // elements in a row
};

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
KILN_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& shape) {
  static_assert(detail::kIsFloating<T>, "Sum takes half or float");
  static_assert(reduceDim == -1, "Sum adds along the last dimension");
  if constexpr (kiln::kRunsVector) {
    if (shape.n == 0 || shape.n > shape.inner || shape.inner % detail::kBlockLanes<T> != 0) {
      __kiln_report_finding(
          kiln::Finding::align, kiln::Severity::fatal, "Sum is given n = %d and inner = %d",
          "make n at least 1, and inner n rounded up to 32 bytes", shape.n, shape.inner);
    }
    detail::order_vector();
    const bool short_rows = shape.n <= detail::kRepeatLanes<T>;
    const uint32_t step = short_rows ? MAX_REPEAT_TIMES : 1;
    for (uint32_t row = 0; row < shape.outter; row += step) {
      if (short_rows) {
        WholeReduceSum(dst[row], src[row * shape.inner], shape.n,
                       Std::min(step, shape.outter - row), 1, 1,
                       shape.inner / detail::kBlockLanes<T>);
      } else {
        detail::reduce_all<T>(ReduceType::SUM, dst[row].address(), src[row * shape.inner].address(),
                              shape.n);
      }
    }
    ResetMask();
    detail::order_vector();
  }
}
template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
KILN_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const LocalTensor<uint8_t>&, const SumParams& shape) {
  Sum<T, reduceDim>(dst, src, shape);
}

namespace detail {

// What the vector unit moves in place of a T.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

// Each row is whole blocks. `space` takes one block for each row of a group.
template <class T>
KILN_INLINE void spread_column(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t rows,
                               uint32_t cols, const LocalTensor<T>& space) {
  constexpr uint32_t kMostRows = 240;
  const uint32_t step = Std::min(kMostRows, space.GetLength() / ONE_BLK_SIZE / 16 * 16);
  const uint16_t row_blocks = cols / kBlockLanes<T>;
  for (uint32_t row = 0; row < rows; row += step) {
    const uint32_t group = Std::min(step, rows - row);
    Brcb(space, src[row], DivCeil(group, 8), {1, 8});
    order_vector();
    for (uint32_t col = 0; col < cols; col += kRepeatLanes<T>) {
      Copy(dst[row * cols + col], space, Std::min(kRepeatLanes<T>, cols - col), group,
           {1, 0, row_blocks, 1});
    }
    order_vector();
  }
  ResetMask();
}

// Any shape, on the scalar unit. A step of 0 repeats the source along that dimension.
template <class T>
KILN_INLINE void spread_elements(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 uint32_t rows, uint32_t cols, uint32_t row_step,
                                 uint32_t col_step) {
  hand_over_to(PIPE_V, PIPE_S);
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t col = 0; col < cols; ++col) {
      dst.SetValue(row * cols + col, src.GetValue(row * row_step + col * col_step));
    }
  }
  hand_over_to(PIPE_S, PIPE_V);
}

template <class T>
KILN_INLINE void broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t rows,
                           uint32_t cols, uint32_t src_rows, uint32_t src_cols,
                           const LocalTensor<uint8_t>& space) {
  const bool whole_blocks = cols % kBlockLanes<T> == 0;
  if constexpr (sizeof(T) == 2 || sizeof(T) == 4) {
    const auto to = dst.template ReinterpretCast<Bits<T>>();
    const auto from = src.template ReinterpretCast<Bits<T>>();
    if (src_rows * src_cols == 1) {
      hand_over_to(PIPE_V, PIPE_S);
      const Bits<T> value = from.GetValue(0);
      hand_over_to(PIPE_S, PIPE_V);
      return Duplicate(to, value, rows * cols);
    }
    if (src_rows == rows && src_cols == cols) return Copy(to, from, rows * cols);
    const bool fits = space.GetLength() >= 16 * ONE_BLK_SIZE && cols / kBlockLanes<T> <= 4095;
    if (src_cols == 1 && whole_blocks && fits) {
      return spread_column(to, from, rows, cols, space.ReinterpretCast<Bits<T>>());
    }
  }
  if (src_rows == 1 && src_cols == cols && whole_blocks) {
    for (uint32_t row = 0; row < rows; ++row) DataCopy(dst[row * cols], src, cols);
  } else {
    spread_elements(dst, src, rows, cols, src_rows == 1 ? 0 : src_cols, src_cols == 1 ? 0 : 1);
  }
}

template <class T>
KILN_INLINE void checked_broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   uint32_t rows, uint32_t cols, uint32_t src_rows,
                                   uint32_t src_cols, const LocalTensor<uint8_t>& space) {
  if constexpr (kiln::kRunsVector) {
    if ((src_rows != 1 && src_rows != rows) || (src_cols != 1 && src_cols != cols)) {
      __kiln_report_finding(kiln::Finding::layout, kiln::Severity::fatal,
                            "Broadcast cannot spread %d x %d elements over %d x %d",
                            "make each size of the source 1 or that of the destination", src_rows,
                            src_cols, rows, cols);
    }
    order_vector();
    broadcast(dst, src, rows, cols, src_rows, src_cols, space);
    order_vector();
  }
}

}  // namespace detail

#define KILN_DEFINE(Name)                                                              \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>            \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                        const uint32_t* dstShape, const uint32_t* srcShape,            \
                        const LocalTensor<uint8_t>& space = detail::spare_ub()) {      \
    static_assert((dim == 1 || dim == 2) && axis >= 0 && axis < dim,                   \
                  #Name " takes one or two dimensions, and an axis among them");       \
    detail::checked_broadcast(dst, src, dim == 2 ? dstShape[0] : 1, dstShape[dim - 1], \
                              dim == 2 ? srcShape[0] : 1, srcShape[dim - 1], space);   \
  }
KILN_DEFINE(Broadcast)
KILN_DEFINE(BroadCast)
#undef KILN_DEFINE

}  // namespace AscendC
