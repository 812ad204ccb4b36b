// Conversions and quantisation.
#pragma once

#include "ascendc/vector_mask.h"

namespace AscendC {
namespace detail {

// The `rounding` operand of vconv.
constexpr uint64_t rounding_of(RoundMode mode) {
  return mode == RoundMode::CAST_ROUND    ? 1
         : mode == RoundMode::CAST_FLOOR  ? 2
         : mode == RoundMode::CAST_CEIL   ? 3
         : mode == RoundMode::CAST_TRUNC  ? 4
         : mode == RoundMode::CAST_ODD    ? 5
         : mode == RoundMode::CAST_HYBRID ? 6
                                          : 0;
}

// Strides that make the repeats of both operands adjoin.
template <class T, class U>
constexpr UnaryRepeatParams dense_cast() {
  constexpr uint32_t kWidest = Std::max(kiln::bits_of<T>, kiln::bits_of<U>);
  return {1, 1, 8 * kiln::bits_of<T> / kWidest, 8 * kiln::bits_of<U> / kWidest};
}

template <class T, class U>
KILN_INLINE void cast(uint64_t dst, uint64_t src, RoundMode mode, uint8_t repeatTime,
                      const UnaryRepeatParams& params) {
  if constexpr (std::is_same_v<T, half> && std::is_same_v<U, int32_t>) {
    __kiln_vdeq(dst, src, KILN_PASS_UNARY_REPEATS);
  } else if (kiln::rules::check_cast<T, U>(static_cast<uint8_t>(mode))) {
    __kiln_vconv<kiln::type_of<T>, kiln::type_of<U>>(dst, src, KILN_PASS_UNARY_REPEATS,
                                                     rounding_of(mode));
  }
}

template <class T, class U, bool kTable, bool kHighHalf>
KILN_INLINE void dequantise(uint64_t dst, uint64_t src, uint8_t repeatTime,
                            const UnaryRepeatParams& params) {
  if constexpr (std::is_same_v<T, half> && std::is_same_v<U, int32_t>) {
    __kiln_vdeq(dst, src, KILN_PASS_UNARY_REPEATS);
  } else {
    static_assert(sizeof(T) == 1 && std::is_same_v<U, int16_t>,
                  "CastDequant converts int16_t to 8 bits, or int32_t to half");
    __kiln_vquant(dst, src, KILN_PASS_UNARY_REPEATS, kHighHalf, kTable);
  }
}

constexpr uint64_t quant_parameter(float scale, int16_t offset, bool is_signed) {
  return __builtin_bit_cast(uint32_t, scale) | uint64_t(offset & 0x1ff) << 37 |
         uint64_t{is_signed} << 46;
}

}  // namespace detail

template <class T, class U>
KILN_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
                      uint32_t count) {
  KILN_COUNT_FORM(
      true, detail::cast<T, U>(dst.address(), src.address(), mode, 1, detail::dense_cast<T, U>()))
}
template <class T, class U, bool isSetMask = true>
KILN_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
                      KILN_UNARY_REPEATS) {
  KILN_MASK_FORM(T, U, detail::cast<T, U>(dst.address(), src.address(), mode, repeatTime, params))
}

template <class T, RoundMode kMode>
KILN_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  Cast(dst, src, kMode, count);
}

KILN_INLINE void SetDeqScale(half scale) {
  if constexpr (kiln::kRunsVector) set_deqscale(scale);
}
KILN_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
  if constexpr (kiln::kRunsVector) set_deqscale(detail::quant_parameter(scale, offset, signMode));
}
template <class T>
KILN_INLINE void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info) {
  for (int32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
    table.SetValue(
        i, detail::quant_parameter(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
  }
  if constexpr (kiln::kRunsVector) set_deqscale(table.address() / ONE_BLK_SIZE);
}

#define KILN_DEFINE(Name)                                                                         \
  template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                        \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {   \
    const UnaryRepeatParams dense(1, 1, sizeof(T) == 1 ? 8 : 4, 8);                               \
    KILN_COUNT_FORM(true, detail::dequantise<T, U, isVecDeq, halfBlock>(dst.address(),            \
                                                                        src.address(), 1, dense)) \
  }                                                                                               \
  template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true> \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src,                     \
                        KILN_UNARY_REPEATS) {                                                     \
    KILN_MASK_FORM(T, U,                                                                          \
                   detail::dequantise<T, U, isVecDeq, halfBlock>(dst.address(), src.address(),    \
                                                                 repeatTime, params))             \
  }
KILN_DEFINE(CastDequant)
KILN_DEFINE(CastDeq)
#undef KILN_DEFINE

// The sums pass through the scratch, a part at a time.
template <class T, class U>
KILN_INLINE void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                            const LocalTensor<U>& src1, int32_t total) {
  static_assert(std::is_same_v<T, half> && std::is_same_v<U, int32_t>,
                "AddDeqRelu converts int32_t to half");
  constexpr int32_t kPart = TMP_UB_SIZE / sizeof(U);
  for (int32_t done = 0; kiln::kRunsVector && done < total; done += kPart) {
    const detail::Scratch scratch(TMP_UB_SIZE);
    const detail::Counting<> counting(Std::min(kPart, total - done));
    const uint64_t part = dst[done].address();
    __kiln_vadd<kiln::type_of<U>>(scratch.kAddress, src0[done].address(), src1[done].address());
    detail::order_vector();
    __kiln_vdeq(part, scratch.kAddress);
    detail::order_vector();
    __kiln_vrelu<kiln::type_of<T>>(part, part);
  }
}

template <bool isSetMask = true>
KILN_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                            const LocalTensor<int32_t>& src1, KILN_BINARY_REPEATS) {
  if constexpr (!kiln::kRunsVector) return;
  detail::apply<isSetMask, int32_t>(mask);
  constexpr uint32_t kPart = TMP_UB_SIZE / ONE_REPEAT_BYTE_SIZE;
  for (uint32_t done = 0; done < repeatTime; done += kPart) {
    const detail::Scratch scratch(TMP_UB_SIZE);
    const uint32_t repeats = Std::min(kPart, repeatTime - done);
    const uint32_t skipped = done * ONE_BLK_SIZE;
    __kiln_vadd<kiln::Type::i32>(scratch.kAddress, src0.address() + skipped * params.src0RepStride,
                                 src1.address() + skipped * params.src1RepStride, repeats, 1,
                                 params.src0BlkStride, params.src1BlkStride, 8,
                                 params.src0RepStride, params.src1RepStride);
    detail::order_vector();
    // Each repeat's halves take the place of its sums, so that the mask picks the same lanes.
    __kiln_vdeq(scratch.kAddress, scratch.kAddress, repeats, 1, 1, 8, 8);
    detail::order_vector();
    const uint64_t high = __kiln_sreg_get(kiln::SpecialRegister::mask_high);
    __kiln_sreg_set(kiln::SpecialRegister::mask_high, 0);
    __kiln_vrelu<kiln::Type::f16>(dst.address() + skipped * params.dstRepStride, scratch.kAddress,
                                  repeats, params.dstBlkStride, 1, params.dstRepStride, 8);
    __kiln_sreg_set(kiln::SpecialRegister::mask_high, high);
    detail::order_vector();
  }
}

}  // namespace AscendC
