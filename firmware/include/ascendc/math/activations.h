// Sigmoid, and the activations that are built on it.
#pragma once

#include "ascendc/math/workspace.h"

namespace AscendC {
namespace detail {

// dst = 1 + e^(-beta * src)
template <class T>
KILN_INLINE void sigmoid_divisor(const LocalTensor<T>& dst, const LocalTensor<T>& src, float beta,
                                 uint32_t count) {
  order_vector();
  Muls(dst, src, T(-beta), count);
  order_vector();
  Exp(dst, dst, count);
  order_vector();
  Adds(dst, dst, T(1), count);
  order_vector();
}

template <class T>
KILN_INLINE void swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, float beta,
                       uint32_t count) {
  sigmoid_divisor(dst, src, beta, count);
  Div(dst, src, dst, count);
  order_vector();
}

// Computes in float, a part at a time.
KILN_INLINE void swiglu_of_halves(const LocalTensor<half>& dst, const LocalTensor<half>& gate,
                                  const LocalTensor<half>& src, float beta,
                                  const LocalTensor<uint8_t>& space, uint32_t count) {
  constexpr uint32_t kLeastBytes = 2 * kBlockLanes<half> * sizeof(float);
  require_space("SwiGLU", space, kLeastBytes);
  const uint32_t step = space.GetLength() / kLeastBytes * kBlockLanes<half>;
  const LocalTensor<float> widened = space.ReinterpretCast<float>();
  const LocalTensor<float> result = widened[step];
  for (uint32_t done = 0; done < count; done += step) {
    const uint32_t part = Std::min(step, count - done);
    order_vector();
    Cast(widened, src[done], RoundMode::CAST_NONE, part);
    swish(result, widened, beta, part);
    Cast(widened, gate[done], RoundMode::CAST_NONE, part);
    order_vector();
    Mul(result, widened, result, part);
    order_vector();
    Cast(dst[done], result, RoundMode::CAST_NONE, part);
  }
  order_vector();
}

}  // namespace detail

template <class T, bool isReuseSource = false>
KILN_INLINE void Sigmoid(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& space, uint32_t count) {
  static_assert(detail::kIsFloating<T>, "Sigmoid takes half or float");
  if constexpr (kiln::kRunsVector) {
    detail::require_space("Sigmoid", space, ONE_BLK_SIZE);
    detail::sigmoid_divisor(dst, src, 1, count);
    const LocalTensor<T> ones = space.ReinterpretCast<T>();
    Duplicate(ones, 1, detail::kBlockLanes<T>);
    detail::order_vector();
    const detail::Counting<> counting(count);
    Div<T, false>(dst, ones, dst, MASK_PLACEHOLDER, 1, {1, 0, 1, 8, 0, 8});
    detail::order_vector();
  }
}
template <class T, bool isReuseSource = false>
KILN_INLINE void Sigmoid(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& space) {
  Sigmoid(dst, src, space, src.GetSize());
}
template <class T, bool isReuseSource = false>
KILN_INLINE void Sigmoid(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  Sigmoid(dst, src, detail::spare_ub(), count);
}
template <class T, bool isReuseSource = false>
KILN_INLINE void Sigmoid(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  Sigmoid(dst, src, src.GetSize());
}

template <class T, bool isReuseSource = false>
KILN_INLINE void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  static_assert(detail::kIsFloating<T>, "Silu takes half or float");
  if constexpr (kiln::kRunsVector) {
    detail::require_apart("Silu", dst, src, count);
    detail::swish(dst, src, 1, count);
  }
}

// dst = gate * src / (1 + e^(-beta * src))
template <class T, bool isReuseSource = false>
KILN_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& gate,
                        const LocalTensor<T>& src, float beta, const LocalTensor<uint8_t>& space,
                        uint32_t count) {
  static_assert(detail::kIsFloating<T>, "SwiGLU takes half or float");
  if constexpr (kiln::kRunsVector && std::is_same_v<T, half>) {
    detail::swiglu_of_halves(dst, gate, src, beta, space, count);
  } else if constexpr (kiln::kRunsVector) {
    detail::require_apart("SwiGLU", dst, gate, count);
    detail::require_apart("SwiGLU", dst, src, count);
    detail::swish(dst, src, beta, count);
    Mul(dst, gate, dst, count);
    detail::order_vector();
  }
}
template <class T, bool isReuseSource = false>
KILN_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& gate,
                        const LocalTensor<T>& src, float beta, const LocalTensor<uint8_t>& space) {
  SwiGLU(dst, gate, src, beta, space, gate.GetSize());
}
template <class T, bool isReuseSource = false>
KILN_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& gate,
                        const LocalTensor<T>& src, float beta, uint32_t count) {
  SwiGLU(dst, gate, src, beta, detail::spare_ub(), count);
}
template <class T, bool isReuseSource = false>
KILN_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& gate,
                        const LocalTensor<T>& src, float beta) {
  SwiGLU(dst, gate, src, beta, gate.GetSize());
}

}  // namespace AscendC
