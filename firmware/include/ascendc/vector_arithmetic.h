// Lane-by-lane arithmetic and logic.
#pragma once

#include "ascendc/vector_mask.h"
#include "ascendc/vector_types.h"

namespace AscendC {

#define KILN_ONE_SOURCE const LocalTensor<T>&dst, const LocalTensor<T>&src
#define KILN_TWO_SOURCES \
  const LocalTensor<T>&dst, const LocalTensor<T>&src0, const LocalTensor<T>&src1
#define KILN_PASS_TWO dst.address(), src0.address(), src1.address()

#define KILN_DEFINE(Name, row, set)                                                            \
  template <class T>                                                                           \
  KILN_INLINE void Name(KILN_ONE_SOURCE, int32_t count) {                                      \
    KILN_REQUIRE_TYPE(Name, set);                                                              \
    KILN_COUNT_FORM(true, __kiln_##row<kiln::type_of<T>>(dst.address(), src.address()))        \
  }                                                                                            \
  template <class T, bool isSetMask = true>                                                    \
  KILN_INLINE void Name(KILN_ONE_SOURCE, KILN_UNARY_REPEATS) {                                 \
    KILN_REQUIRE_TYPE(Name, set);                                                              \
    KILN_MASK_FORM(                                                                            \
        T, T,                                                                                  \
        __kiln_##row<kiln::type_of<T>>(dst.address(), src.address(), KILN_PASS_UNARY_REPEATS)) \
  }
KILN_DEFINE(Abs, vabs, kAll)
KILN_DEFINE(Neg, vneg, kAll)
KILN_DEFINE(Relu, vrelu, kRelu)
KILN_DEFINE(Not, vnot, kNot)
#undef KILN_DEFINE

#define KILN_DEFINE(Name, row, fallback, ...)                                                   \
  template <class T, const Name##Config& config = fallback>                                     \
  KILN_INLINE void Name(KILN_ONE_SOURCE, int32_t count) {                                       \
    KILN_COUNT_FORM(true,                                                                       \
                    __kiln_##row<kiln::type_of<T>>(dst.address(), src.address(), 1, 1, 1, 8, 8, \
                                                   config.keeps_subnormals(), ##__VA_ARGS__))   \
  }                                                                                             \
  template <class T, bool isSetMask = true, const Name##Config& config = fallback>              \
  KILN_INLINE void Name(KILN_ONE_SOURCE, KILN_UNARY_REPEATS) {                                  \
    KILN_MASK_FORM(                                                                             \
        T, T,                                                                                   \
        __kiln_##row<kiln::type_of<T>>(dst.address(), src.address(), KILN_PASS_UNARY_REPEATS,   \
                                       config.keeps_subnormals(), ##__VA_ARGS__))               \
  }
KILN_DEFINE(Exp, vexp, DEFAULT_EXP_CONFIG)
KILN_DEFINE(Ln, vln, DEFAULT_LN_CONFIG)
KILN_DEFINE(Sqrt, vsqrt, DEFAULT_SQRT_CONFIG)
KILN_DEFINE(Rsqrt, vrsqrt, DEFAULT_RSQRT_CONFIG, kiln::kEstimates)
KILN_DEFINE(Reciprocal, vrec, DEFAULT_RECIPROCAL_CONFIG, kiln::kEstimates)
#undef KILN_DEFINE

#define KILN_DEFINE(Name, row, set)                                                               \
  template <class T>                                                                              \
  KILN_INLINE void Name(KILN_TWO_SOURCES, int32_t count) {                                        \
    KILN_REQUIRE_TYPE(Name, set);                                                                 \
    KILN_COUNT_FORM(true, __kiln_##row<kiln::type_of<T>>(KILN_PASS_TWO))                          \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  KILN_INLINE void Name(KILN_TWO_SOURCES, KILN_BINARY_REPEATS) {                                  \
    KILN_REQUIRE_TYPE(Name, set);                                                                 \
    KILN_MASK_FORM(T, T, __kiln_##row<kiln::type_of<T>>(KILN_PASS_TWO, KILN_PASS_BINARY_REPEATS)) \
  }
KILN_DEFINE(Add, vadd, kAll)
KILN_DEFINE(Sub, vsub, kAll)
KILN_DEFINE(Mul, vmul, kMul)
KILN_DEFINE(Max, vmax, kAll)
KILN_DEFINE(Min, vmin, kAll)
KILN_DEFINE(AddRelu, vaddrelu, kAddRelu)
KILN_DEFINE(SubRelu, vsubrelu, kAddRelu)
KILN_DEFINE(FusedMulAdd, vmadd, kMulAdd)
KILN_DEFINE(MulAddRelu, vmaddrelu, kMulAddRelu)
KILN_DEFINE(FusedMulAddRelu, vmaddrelu, kMulAddRelu)
KILN_DEFINE(Prelu, vprelu, kAll)
KILN_DEFINE(AbsSub, vabsdiff, kAll)
KILN_DEFINE(FusedAbsSub, vabsdiff, kAll)
#undef KILN_DEFINE

// On 220x the count form takes 32-bit elements too, and still counts 16-bit lanes.
#define KILN_DEFINE(Name, row)                                                                    \
  template <class T>                                                                              \
  KILN_INLINE void Name(KILN_TWO_SOURCES, int32_t count) {                                        \
    using Lane = std::conditional_t<KILN_ARCH == 2201 && sizeof(T) == 4, uint16_t, T>;            \
    KILN_COUNT_FORM(true, __kiln_##row<kiln::type_of<Lane>>(KILN_PASS_TWO))                       \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  KILN_INLINE void Name(KILN_TWO_SOURCES, KILN_BINARY_REPEATS) {                                  \
    KILN_MASK_FORM(T, T, __kiln_##row<kiln::type_of<T>>(KILN_PASS_TWO, KILN_PASS_BINARY_REPEATS)) \
  }
KILN_DEFINE(And, vand)
KILN_DEFINE(Or, vor)
#undef KILN_DEFINE

template <class T, const DivConfig& config = DEFAULT_DIV_CONFIG>
KILN_INLINE void Div(KILN_TWO_SOURCES, int32_t count) {
  KILN_REQUIRE_TYPE(Div, kDiv);
  KILN_COUNT_FORM(true, __kiln_vdiv<kiln::type_of<T>>(KILN_PASS_TWO, 1, 1, 1, 1, 8, 8, 8,
                                                      config.keeps_subnormals()))
}
template <class T, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG>
KILN_INLINE void Div(KILN_TWO_SOURCES, KILN_BINARY_REPEATS) {
  KILN_REQUIRE_TYPE(Div, kDiv);
  KILN_MASK_FORM(T, T,
                 __kiln_vdiv<kiln::type_of<T>>(KILN_PASS_TWO, KILN_PASS_BINARY_REPEATS,
                                               config.keeps_subnormals()));
}

// `...` is the operands that follow the strides.
#define KILN_DEFINE(Name, row, set, ...)                                                           \
  template <class = BinaryDefaultType, bool isSetMask = true,                                      \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>         \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, int32_t count) {  \
    KILN_REQUIRE_TYPE(Name, set);                                                                  \
    const detail::TensorAndScalar<T> in = detail::tensor_and_scalar<config>(src0, src1);           \
    KILN_COUNT_FORM(isSetMask, __kiln_##row<kiln::type_of<T>>(dst.address(), in.tensor, in.scalar, \
                                                              1, 1, 1, 8, 8, ##__VA_ARGS__))       \
  }                                                                                                \
  template <class = BinaryDefaultType, bool isSetMask = true,                                      \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>         \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                   \
                        KILN_UNARY_REPEATS) {                                                      \
    KILN_REQUIRE_TYPE(Name, set);                                                                  \
    const detail::TensorAndScalar<T> in = detail::tensor_and_scalar<config>(src0, src1);           \
    KILN_MASK_FORM(T, T,                                                                           \
                   __kiln_##row<kiln::type_of<T>>(dst.address(), in.tensor, in.scalar,             \
                                                  KILN_PASS_UNARY_REPEATS, ##__VA_ARGS__))         \
  }
KILN_DEFINE(Adds, vadds, kAdds)
KILN_DEFINE(Muls, vmuls, kMuls)
KILN_DEFINE(Maxs, vmaxs, kAdds)
KILN_DEFINE(Mins, vmins, kAdds)
KILN_DEFINE(Ands, vands, kAnds)
KILN_DEFINE(Ors, vors, kAnds)
KILN_DEFINE(LeakyRelu, vlrelu, kAll)
KILN_DEFINE(Subs, vsubs, kMuls, in.scalar_first)
KILN_DEFINE(Divs, vdivs, kDivs, in.scalar_first)
#undef KILN_DEFINE

// The distance is one number, or a tensor of them.
#define KILN_DEFINE(Name, row)                                                              \
  template <class T, bool isSetMask = true>                                                 \
  KILN_INLINE void Name(KILN_ONE_SOURCE, uint32_t distance, int32_t count) {                \
    KILN_COUNT_FORM(isSetMask,                                                              \
                    __kiln_##row<kiln::type_of<T>>(dst.address(), src.address(),            \
                                                   kiln::detail::shift_distance(distance))) \
  }                                                                                         \
  template <class T, class U>                                                               \
  KILN_INLINE void Name(KILN_ONE_SOURCE, const LocalTensor<U>& distances, int32_t count) {  \
    static_assert(sizeof(T) == sizeof(U), "the distances must be as wide as the elements"); \
    KILN_COUNT_FORM(true, __kiln_##row##v<kiln::type_of<T>>(dst.address(), src.address(),   \
                                                            distances.address()))           \
  }
KILN_DEFINE(ShiftLeft, vshl)
KILN_DEFINE(ShiftRight, vshr)
#undef KILN_DEFINE

template <class T, bool isSetMask = true>
KILN_INLINE void ShiftLeft(KILN_ONE_SOURCE, uint32_t distance, KILN_UNARY_REPEATS) {
  KILN_MASK_FORM(T, T,
                 vshl((__ubuf__ T*)dst.address(), (__ubuf__ T*)src.address(), distance,
                      KILN_PASS_UNARY_REPEATS))
}
template <class T, bool isSetMask = true>
KILN_INLINE void ShiftRight(KILN_ONE_SOURCE, uint32_t distance, KILN_UNARY_REPEATS,
                            bool roundEn = false) {
  KILN_MASK_FORM(T, T,
                 vshr((__ubuf__ T*)dst.address(), (__ubuf__ T*)src.address(), distance,
                      KILN_PASS_UNARY_REPEATS, roundEn))
}

template <class T, class U, class Scalar>
KILN_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, Scalar scalar,
                      int32_t count) {
  KILN_COUNT_FORM(true, __kiln_vaxpy<kiln::type_of<T>, kiln::type_of<U>>(
                            dst.address(), src.address(), static_cast<U>(scalar)))
}
template <class T, class U, bool isSetMask = true, class Scalar>
KILN_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, Scalar scalar,
                      KILN_UNARY_REPEATS) {
  KILN_MASK_FORM(
      T, U,
      __kiln_vaxpy<kiln::type_of<T>, kiln::type_of<U>>(
          dst.address(), src.address(), static_cast<U>(scalar), KILN_PASS_UNARY_REPEATS));
}

// Calls whose sources may have another type than their result.
#define KILN_DEFINE(Name, row)                                                                     \
  template <class T, class U>                                                                      \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                     \
                        const LocalTensor<U>& src1, int32_t count) {                               \
    KILN_COUNT_FORM(true, __kiln_##row<kiln::type_of<T>, kiln::type_of<U>>(KILN_PASS_TWO))         \
  }                                                                                                \
  template <class T, class U, bool isSetMask = true>                                               \
  KILN_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                     \
                        const LocalTensor<U>& src1, KILN_BINARY_REPEATS) {                         \
    KILN_MASK_FORM(                                                                                \
        T, U,                                                                                      \
        __kiln_##row<kiln::type_of<T>, kiln::type_of<U>>(KILN_PASS_TWO, KILN_PASS_BINARY_REPEATS)) \
  }
KILN_DEFINE(MulAddDst, vmla)
KILN_DEFINE(AddReluCast, vaddreluconv)
KILN_DEFINE(SubReluCast, vsubreluconv)
KILN_DEFINE(MulCast, vmulconv)
#undef KILN_DEFINE

// The low and the high halves of the products.
template <class T>
KILN_INLINE void Mull(const LocalTensor<T>& low, KILN_TWO_SOURCES, uint32_t count) {
  KILN_COUNT_FORM(true, __kiln_vmulhigh<kiln::type_of<T>>(KILN_PASS_TWO))
  Mul(low, src0, src1, count);
}

template <class T>
KILN_INLINE void ExpSub(KILN_TWO_SOURCES, uint32_t count) {
  static_assert(KILN_ARCH == 3510 || kiln::kNever<T>, "220x has no ExpSub: use Sub, then Exp");
  Sub(dst, src0, src1, count);
  Exp(dst, dst, count);
}

#undef KILN_ONE_SOURCE
#undef KILN_TWO_SOURCES
#undef KILN_PASS_TWO

}  // namespace AscendC
