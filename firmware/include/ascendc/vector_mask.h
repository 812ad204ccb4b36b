// The vector mask, and how the calls set it. A count form returns to normal mode with every lane
// on. A mask form leaves its mask behind, for later calls with isSetMask = false.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/vector_params.h"
#include "cce/vector.h"

namespace AscendC {
namespace detail {

// The mask parameter of a call: a number of leading lanes, or an array of bits, low word first.
class Mask {
 public:
  template <class Count, std::enable_if_t<std::is_convertible_v<Count, uint64_t>, bool> = true>
  constexpr Mask(Count count) : count_(count) {}
  constexpr Mask(const uint64_t* words) : words_(words) {}

  constexpr uint64_t count() const { return count_; }
  constexpr uint64_t low() const { return words_ != nullptr ? words_[0] : leading(count_); }
  // A repeat of wider elements has no lanes there, and its array may have one word.
  constexpr uint64_t high(size_t element_bytes) const {
    if (words_ != nullptr) return element_bytes <= 2 ? words_[1] : 0;
    return leading(count_ > 64 ? count_ - 64 : 0);
  }
  constexpr bool empty(size_t element_bytes) const { return (low() | high(element_bytes)) == 0; }

 private:
  static constexpr uint64_t leading(uint64_t count) {
    return count >= 64 ? FULL_MASK : (uint64_t{1} << count) - 1;
  }

  const uint64_t* words_ = nullptr;
  uint64_t count_ = 0;
};

template <bool kSetMask, class... Elements>
KILN_INLINE void apply(Mask mask) {
  if constexpr (kSetMask) {
    size_t widest = 0;
    ((widest = Std::max(widest, sizeof(Elements))), ...);
    kiln::rules::check_mask_count(mask.count(), ONE_REPEAT_BYTE_SIZE / widest);
    kiln::detail::library_owns_mask = true;
    kiln::detail::write_mask(mask.high(widest), mask.low());
  }
}

// Counter mode, for as long as it lives.
template <bool kSetMask = true>
struct Counting {
  KILN_INLINE explicit Counting(uint32_t count) {
    if constexpr (kSetMask) {
      set_mask_count();
      kiln::detail::write_mask(0, count);
    }
  }
  KILN_INLINE ~Counting() {
    if constexpr (kSetMask) {
      set_mask_norm();
      kiln::detail::write_mask(FULL_MASK, FULL_MASK);
    }
  }
};

// The library's scratch at the top of UB, for as long as it lives.
struct Scratch {
  static constexpr uint64_t kAddress = TMP_UB_OFFSET;

  KILN_INLINE explicit Scratch(uint32_t bytes) {
    __kiln_region_begin(kiln::Space::ub, kAddress, bytes, "the vector library's scratch");
  }
  KILN_INLINE ~Scratch() { __kiln_region_end(kiln::Space::ub, kAddress); }
};

// Orders the instructions of one call. 351x does that in hardware.
KILN_INLINE void order_vector() {
  if constexpr (KILN_ARCH == 2201) __kiln_pipe_barrier(PIPE_V);
}

template <class T>
inline constexpr bool kIsTensor = false;
template <class T>
inline constexpr bool kIsTensor<LocalTensor<T>> = true;

// The sources of a call that takes a tensor and a scalar in either order.
template <class T>
struct TensorAndScalar {
  uint64_t tensor;
  T scalar;
  bool scalar_first;
};

template <class T, class Source>
KILN_INLINE T scalar_of(const Source& source) {
  if constexpr (kIsTensor<Source>) {
    return source.GetValue(0);
  } else {
    return static_cast<T>(source);
  }
}

template <const BinaryConfig& kConfig, class A, class B>
KILN_INLINE auto tensor_and_scalar(const A& a, const B& b) {
  if constexpr (kIsTensor<A> && (!kIsTensor<B> || kConfig.scalarTensorIndex == 1)) {
    using T = typename A::PrimType;
    return TensorAndScalar<T>{a.address(), scalar_of<T>(b), false};
  } else {
    using T = typename B::PrimType;
    return TensorAndScalar<T>{b.address(), scalar_of<T>(a), true};
  }
}

}  // namespace detail

KILN_INLINE void SetMaskCount() {
  if constexpr (kiln::kRunsVector) set_mask_count();
}
KILN_INLINE void SetMaskNorm() {
  if constexpr (kiln::kRunsVector) set_mask_norm();
}

template <class T, MaskMode kMode = MaskMode::NORMAL>
KILN_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  if constexpr (kiln::kRunsVector) set_vector_mask(maskHigh, maskLow);
}

template <class T, MaskMode kMode = MaskMode::NORMAL>
KILN_INLINE void SetVectorMask(int32_t len) {
  const detail::Mask mask(len);
  if constexpr (kMode == MaskMode::COUNTER) {
    SetVectorMask<T>(0, len);
  } else {
    SetVectorMask<T>(mask.high(sizeof(T)), mask.low());
  }
}

KILN_INLINE void ResetMask() { SetVectorMask<half>(FULL_MASK, FULL_MASK); }

}  // namespace AscendC

// The body of each form. `...` is the instruction.
#define KILN_COUNT_FORM(set_mask, ...)                           \
  if constexpr (kiln::kRunsVector) {                             \
    const ::AscendC::detail::Counting<set_mask> counting(count); \
    __VA_ARGS__;                                                 \
  }
#define KILN_MASK_FORM(T, U, ...)                    \
  if constexpr (kiln::kRunsVector) {                 \
    ::AscendC::detail::apply<isSetMask, T, U>(mask); \
    __VA_ARGS__;                                     \
  }

// The parameters that end a mask form, and the operands that they give.
#define KILN_UNARY_REPEATS detail::Mask mask, uint8_t repeatTime, const UnaryRepeatParams &params
#define KILN_PASS_UNARY_REPEATS \
  repeatTime, params.dstBlkStride, params.srcBlkStride, params.dstRepStride, params.srcRepStride
#define KILN_BINARY_REPEATS detail::Mask mask, uint8_t repeatTime, const BinaryRepeatParams &params
#define KILN_PASS_BINARY_REPEATS                                               \
  repeatTime, params.dstBlkStride, params.src0BlkStride, params.src1BlkStride, \
      params.dstRepStride, params.src0RepStride, params.src1RepStride
