// Arithmetic, comparisons, selection and reductions.
#pragma once

#include "cce/vector_state.h"

// The parameters that follow the operands, and the same as arguments.
#define KILN_ONE_WALK \
  uint8_t repeat, uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat
#define KILN_PASS_ONE_WALK repeat, dst_block, src_block, dst_repeat, src_repeat
#define KILN_TWO_WALKS                                                                           \
  uint8_t repeat, uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, \
      uint8_t src0_repeat, uint8_t src1_repeat
#define KILN_PASS_TWO_WALKS \
  repeat, dst_block, src0_block, src1_block, dst_repeat, src0_repeat, src1_repeat

// The same parameters, out of one word. The repeats are its top byte.
#define KILN_UNPACK_ONE_WALK(word)                                                            \
  word >> 56, kiln::field(word, 0, 16), kiln::field(word, 16, 16), kiln::field(word, 32, 12), \
      kiln::field(word, 44, 12)
#define KILN_UNPACK_TWO_WALKS(word)                                                       \
  word >> 56, kiln::field(word, 0, 8), kiln::field(word, 8, 8), kiln::field(word, 16, 8), \
      kiln::field(word, 24, 8), kiln::field(word, 32, 8), kiln::field(word, 40, 8)

// Two parameters that some forms keep from an older generation.
#define KILN_STRIDE_MODES bool repeat_stride_mode = false, bool stride_size_mode = false
#define KILN_REFUSE_STRIDE_MODES              \
  if (repeat_stride_mode || stride_size_mode) \
  kiln::refuse("this chip has no repeat stride mode or stride size mode", "pass false for both")

#define KILN_DEFINE(name, ...)                                                    \
  template <class T>                                                              \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src, KILN_ONE_WALK) {     \
    __kiln_##name<kiln::type_of<T>>(dst, src, KILN_PASS_ONE_WALK, ##__VA_ARGS__); \
  }                                                                               \
  template <class T>                                                              \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src, uint64_t walk) {     \
    name(dst, src, KILN_UNPACK_ONE_WALK(walk));                                   \
  }
KILN_DEFINE(vabs)
KILN_DEFINE(vrelu)
KILN_DEFINE(vnot)
KILN_DEFINE(vexp)
KILN_DEFINE(vln)
KILN_DEFINE(vsqrt)
KILN_DEFINE(vrsqrt, false, kiln::kEstimates)
KILN_DEFINE(vrec, false, kiln::kEstimates)
KILN_DEFINE(vcopy)
#undef KILN_DEFINE

#define KILN_DEFINE(name)                                                          \
  template <class T>                                                               \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src0, kiln::UbSource src1, \
                        KILN_TWO_WALKS) {                                          \
    __kiln_##name<kiln::type_of<T>>(dst, src0, src1, KILN_PASS_TWO_WALKS);         \
  }                                                                                \
  template <class T>                                                               \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src0, kiln::UbSource src1, \
                        uint64_t walks) {                                          \
    name(dst, src0, src1, KILN_UNPACK_TWO_WALKS(walks));                           \
  }
KILN_DEFINE(vadd)
KILN_DEFINE(vsub)
KILN_DEFINE(vmul)
KILN_DEFINE(vdiv)
KILN_DEFINE(vmax)
KILN_DEFINE(vmin)
KILN_DEFINE(vaddrelu)
KILN_DEFINE(vsubrelu)
KILN_DEFINE(vand)
KILN_DEFINE(vor)
KILN_DEFINE(vmadd)
KILN_DEFINE(vmaddrelu)
#undef KILN_DEFINE

#define KILN_DEFINE(name)                                                                   \
  template <class T, class Scalar>                                                          \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src, Scalar value, KILN_ONE_WALK,   \
                        KILN_STRIDE_MODES) {                                                \
    KILN_REFUSE_STRIDE_MODES;                                                               \
    __kiln_##name<kiln::type_of<T>>(dst, src, static_cast<T>(value), KILN_PASS_ONE_WALK);   \
  }                                                                                         \
  template <class T, class Scalar>                                                          \
  KILN_INLINE void name(__ubuf__ T* dst, kiln::UbSource src, Scalar value, uint64_t walk) { \
    name(dst, src, value, KILN_UNPACK_ONE_WALK(walk));                                      \
  }
KILN_DEFINE(vadds)
KILN_DEFINE(vmuls)
KILN_DEFINE(vmaxs)
KILN_DEFINE(vmins)
KILN_DEFINE(vlrelu)
#undef KILN_DEFINE

namespace kiln::detail {

// Every distance from the width up gives the same result.
constexpr uint64_t shift_distance(uint64_t distance) { return distance < 255 ? distance : 255; }

}  // namespace kiln::detail

template <class T>
KILN_INLINE void vshl(__ubuf__ T* dst, kiln::UbSource src, uint32_t distance, KILN_ONE_WALK) {
  __kiln_vshl<kiln::type_of<T>>(dst, src, kiln::detail::shift_distance(distance),
                                KILN_PASS_ONE_WALK);
}

template <class T>
KILN_INLINE void vshr(__ubuf__ T* dst, kiln::UbSource src, uint32_t distance, KILN_ONE_WALK,
                      bool round = false) {
  __kiln_vshr<kiln::type_of<T>>(dst, src, kiln::detail::shift_distance(distance),
                                KILN_PASS_ONE_WALK, round);
}

template <class T, class U, class Scalar>
KILN_INLINE void vaxpy(__ubuf__ T* dst, __ubuf__ U* src, Scalar value, KILN_ONE_WALK) {
  __kiln_vaxpy<kiln::type_of<T>, kiln::type_of<U>>(dst, src, static_cast<U>(value),
                                                   KILN_PASS_ONE_WALK);
}

template <class T, class U>
KILN_INLINE void vmla(__ubuf__ T* dst, __ubuf__ U* src0, kiln::UbSource src1, KILN_TWO_WALKS,
                      KILN_STRIDE_MODES) {
  KILN_REFUSE_STRIDE_MODES;
  __kiln_vmla<kiln::type_of<T>, kiln::type_of<U>>(dst, src0, src1, KILN_PASS_TWO_WALKS);
}
template <class T, class U>
KILN_INLINE void vmla(__ubuf__ T* dst, __ubuf__ U* src0, kiln::UbSource src1, uint64_t walks) {
  vmla(dst, src0, src1, KILN_UNPACK_TWO_WALKS(walks));
}

// Bits are always packed, so these ignore the destination's strides.
#define KILN_DEFINE(name, number)                                                                  \
  template <class T>                                                                               \
  KILN_INLINE void vcmp_##name(__ubuf__ T* src0, kiln::UbSource src1, KILN_TWO_WALKS) {            \
    __kiln_vcmp<kiln::type_of<T>>(number, src0, src1, repeat, src0_block, src1_block, src0_repeat, \
                                  src1_repeat);                                                    \
  }                                                                                                \
  template <class T>                                                                               \
  KILN_INLINE void vcmpv_##name(__ubuf__ void* dst, __ubuf__ T* src0, kiln::UbSource src1,         \
                                KILN_TWO_WALKS) {                                                  \
    __kiln_vcmpv<kiln::type_of<T>>(number, dst, src0, src1, repeat, src0_block, src1_block,        \
                                   src0_repeat, src1_repeat);                                      \
  }                                                                                                \
  template <class T, class Scalar>                                                                 \
  KILN_INLINE void vcmpvs_##name(__ubuf__ void* dst, __ubuf__ T* src, Scalar value,                \
                                 KILN_ONE_WALK) {                                                  \
    __kiln_vcmpvs<kiln::type_of<T>>(number, dst, src, static_cast<T>(value), repeat, src_block,    \
                                    src_repeat);                                                   \
  }
KILN_DEFINE(eq, 0)
KILN_DEFINE(ne, 1)
KILN_DEFINE(lt, 2)
KILN_DEFINE(gt, 3)
KILN_DEFINE(ge, 4)
KILN_DEFINE(le, 5)
#undef KILN_DEFINE

template <class T, class Mode = int>
KILN_INLINE void vsel(__ubuf__ T* dst, kiln::UbSource src0, kiln::UbSource src1, KILN_TWO_WALKS,
                      Mode mode = {}) {
  __kiln_vsel<kiln::type_of<T>>(dst, src0, src1, KILN_PASS_TWO_WALKS, mode);
}

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define KILN_REDUCTION                                                                          \
  __ubuf__ T *dst, kiln::UbSource src, uint8_t repeat, uint16_t dst_repeat, uint16_t src_block, \
      uint16_t src_repeat
#define KILN_PASS_REDUCTION dst, src, repeat, dst_repeat, src_block, src_repeat

template <class T>
KILN_INLINE void vcadd(KILN_REDUCTION, bool accumulate = false) {
  __kiln_vcadd<kiln::type_of<T>>(KILN_PASS_REDUCTION, accumulate);
}
template <class T>
KILN_INLINE void vcmax(KILN_REDUCTION, Order_t order = VALUE_INDEX) {
  __kiln_vcmax<kiln::type_of<T>>(KILN_PASS_REDUCTION, order);
}
template <class T>
KILN_INLINE void vcmin(KILN_REDUCTION, Order_t order = VALUE_INDEX) {
  __kiln_vcmin<kiln::type_of<T>>(KILN_PASS_REDUCTION, order);
}

#define KILN_DEFINE(name)                                 \
  template <class T>                                      \
  KILN_INLINE void name(KILN_REDUCTION) {                 \
    __kiln_##name<kiln::type_of<T>>(KILN_PASS_REDUCTION); \
  }
KILN_DEFINE(vcgadd)
KILN_DEFINE(vcgmax)
KILN_DEFINE(vcgmin)
KILN_DEFINE(vcpadd)
#undef KILN_DEFINE
#undef KILN_REDUCTION
#undef KILN_PASS_REDUCTION
