// Arithmetic on registers. Trailing tags may come in any order.
#pragma once

#include "cce/registers_types.h"

#define KILN_MERGE_OF(Tags) ::kiln::reg::kMerge<Tags...>
#define KILN_TAG_OF(Family) ::kiln::reg::tag_value<::kiln::reg::Family, Tags...>()

#define KILN_UNARY(intrinsic, builtin)                                                    \
  template <class D, class A, class... Tags, KILN_IS_REGISTER(D)>                         \
  KILN_INLINE void intrinsic(D& dst, const A& a, const vector_bool& mask, Tags...) {      \
    builtin<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(mask), KILN_MERGE_OF(Tags)); \
  }
#define KILN_BINARY(intrinsic, builtin)                                                          \
  template <class D, class A, class B, class... Tags, KILN_IS_REGISTER(D)>                       \
  KILN_INLINE void intrinsic(D& dst, const A& a, const B& b, const vector_bool& mask, Tags...) { \
    builtin<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask),                  \
                           KILN_MERGE_OF(Tags));                                                 \
  }
#define KILN_WITH_SCALAR(intrinsic, builtin)                                                   \
  template <class D, class A, class Scalar, class... Tags, KILN_IS_REGISTER(D)>                \
  KILN_INLINE void intrinsic(D& dst, const A& a, Scalar b, const vector_bool& mask, Tags...) { \
    builtin<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), kiln::reg::element<D>(b), KILN_ID(mask),  \
                           KILN_MERGE_OF(Tags));                                               \
  }
#define KILN_COMPARISON(suffix, code)                                                            \
  template <class A, class B, KILN_IS_REGISTER(A)>                                               \
  KILN_INLINE void vcmp_##suffix(vector_bool& dst, const A& a, const B& b,                       \
                                 const vector_bool& mask) {                                      \
    __kiln_vr_compare<KILN_LANES(A)>(KILN_ID(dst), code, KILN_ID(a), KILN_ID(b), KILN_ID(mask)); \
  }                                                                                              \
  template <class A, class Scalar>                                                               \
  KILN_INLINE void vcmps_##suffix(vector_bool& dst, const A& a, Scalar b,                        \
                                  const vector_bool& mask) {                                     \
    __kiln_vr_compares<KILN_LANES(A)>(KILN_ID(dst), code, KILN_ID(a), kiln::reg::element<A>(b),  \
                                      KILN_ID(mask));                                            \
  }
#define KILN_REDUCTION(intrinsic, operation, over)                                             \
  template <class D, class A, class... Tags, KILN_IS_REGISTER(D)>                              \
  KILN_INLINE void intrinsic(D& dst, const A& a, const vector_bool& mask, Tags...) {           \
    __kiln_vr_reduce<KILN_LANES(A)>(KILN_ID(dst), operation, KILN_ID(a), KILN_ID(mask), over); \
  }
#define KILN_WITH_CARRY(intrinsic, builtin)                                                      \
  template <class D, class A, class B>                                                           \
  KILN_INLINE void intrinsic(vector_bool& carry, D& dst, const A& a, const B& b,                 \
                             const vector_bool& mask) {                                          \
    builtin<KILN_LANES(D)>(KILN_ID(carry), KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask)); \
  }                                                                                              \
  template <class D, class A, class B>                                                           \
  KILN_INLINE void intrinsic##s(vector_bool& carry, D& dst, const A& a, const B& b,              \
                                const vector_bool& carry_in, const vector_bool& mask) {          \
    builtin<KILN_LANES(D)>(KILN_ID(carry), KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask),  \
                           KILN_ID(carry_in));                                                   \
  }

KILN_UNARY(vabs, __kiln_vr_abs)
KILN_UNARY(vneg, __kiln_vr_neg)
KILN_UNARY(vrelu, __kiln_vr_relu)
KILN_UNARY(vnot, __kiln_vr_not)
KILN_UNARY(vexp, __kiln_vr_exp)
KILN_UNARY(vln, __kiln_vr_ln)
KILN_UNARY(vsqrt, __kiln_vr_sqrt)
KILN_UNARY(vrsqrt, __kiln_vr_rsqrt)
KILN_UNARY(vrec, __kiln_vr_reciprocal)
KILN_UNARY(vmov, __kiln_vr_move)
KILN_BINARY(vadd, __kiln_vr_add)
KILN_BINARY(vsub, __kiln_vr_sub)
KILN_BINARY(vmul, __kiln_vr_mul)
KILN_BINARY(vdiv, __kiln_vr_div)
KILN_BINARY(vmax, __kiln_vr_max)
KILN_BINARY(vmin, __kiln_vr_min)
KILN_BINARY(vmod, __kiln_vr_mod)
KILN_BINARY(vabsdif, __kiln_vr_abs_diff)
KILN_BINARY(vprelu, __kiln_vr_prelu)
KILN_BINARY(vand, __kiln_vr_and)
KILN_BINARY(vor, __kiln_vr_or)
KILN_BINARY(vxor, __kiln_vr_xor)
KILN_BINARY(vshl, __kiln_vr_shl)
KILN_BINARY(vshr, __kiln_vr_shr)
KILN_BINARY(vmula, __kiln_vr_mul_add)
KILN_BINARY(vmadd, __kiln_vr_mul_dst_add)
KILN_WITH_SCALAR(vadds, __kiln_vr_adds)
KILN_WITH_SCALAR(vmuls, __kiln_vr_muls)
KILN_WITH_SCALAR(vmaxs, __kiln_vr_maxs)
KILN_WITH_SCALAR(vmins, __kiln_vr_mins)
KILN_WITH_SCALAR(vlrelu, __kiln_vr_prelus)
KILN_WITH_SCALAR(vshls, __kiln_vr_shls)
KILN_WITH_SCALAR(vshrs, __kiln_vr_shrs)
KILN_WITH_SCALAR(vaxpy, __kiln_vr_axpy)
KILN_COMPARISON(eq, 0)
KILN_COMPARISON(ne, 1)
KILN_COMPARISON(lt, 2)
KILN_COMPARISON(gt, 3)
KILN_COMPARISON(ge, 4)
KILN_COMPARISON(le, 5)
KILN_REDUCTION(vcadd, 0, 0)
KILN_REDUCTION(vcmax, 1, 0)
KILN_REDUCTION(vcmin, 2, 0)
KILN_REDUCTION(vcgadd, 0, 1)
KILN_REDUCTION(vcgmax, 1, 1)
KILN_REDUCTION(vcgmin, 2, 1)
KILN_REDUCTION(vcpadd, 0, 2)
KILN_WITH_CARRY(vaddc, __kiln_vr_add_carry)
KILN_WITH_CARRY(vsubc, __kiln_vr_sub_carry)

#undef KILN_UNARY
#undef KILN_BINARY
#undef KILN_WITH_SCALAR
#undef KILN_COMPARISON
#undef KILN_REDUCTION
#undef KILN_WITH_CARRY

template <class D, class A>
KILN_INLINE void vmov(D& dst, const A& a) {
  __kiln_vr_copy(KILN_ID(dst), KILN_ID(a));
}

template <class D, class D1, class A, class B>
KILN_INLINE void vmull(D& low, D1& high, const A& a, const B& b, const vector_bool& mask) {
  __kiln_vr_mul_wide<KILN_LANES(D)>(KILN_ID(low), KILN_ID(high), KILN_ID(a), KILN_ID(b),
                                    KILN_ID(mask));
}

template <class D, class A, class B, class... Tags>
KILN_INLINE void vexpdif(D& dst, const A& a, const B& b, const vector_bool& mask, Tags...) {
  __kiln_vr_exp_sub<KILN_LANES(A)>(KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask),
                                   kiln::reg::kPart<Tags...>);
}

template <class D, class A, class B, KILN_IS_REGISTER(D)>
KILN_INLINE void vsel(D& dst, const A& a, const B& b, const vector_bool& mask) {
  __kiln_vr_select<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask));
}

template <class D, class A, class... Tags>
KILN_INLINE void vcvt(D& dst, const A& a, const vector_bool& mask, Tags...) {
  using namespace kiln::reg;
  __kiln_vr_cast<kiln::type_of<ElementOf<D>>, kiln::type_of<ElementOf<A>>>(
      name(dst), name(a), name(mask), KILN_TAG_OF(ROUND), kPart<Tags...>,
      tag_value<kiln::reg::RoundingSaturation, Tags...>(1) != 0, kMerge<Tags...>);
}

#define KILN_NAMED_CAST(intrinsic)                                                        \
  template <class D, class A, class... Tags>                                              \
  KILN_INLINE void intrinsic(D& dst, const A& a, const vector_bool& mask, Tags... tags) { \
    vcvt(dst, a, mask, tags...);                                                          \
  }
KILN_NAMED_CAST(vcvt_f162s4)
KILN_NAMED_CAST(vcvt_s162s4)
KILN_NAMED_CAST(vcvt_s42f16)
KILN_NAMED_CAST(vcvt_s42bf16)
KILN_NAMED_CAST(vcvt_s42s16)
#undef KILN_NAMED_CAST

template <class D, class A, class Scalar, class Part>
KILN_INLINE void vmulscvt(D& dst, const A& a, Scalar scale, const vector_bool& mask, Part part) {
  typename A::RegType product;
  vmuls(product, a, scale, mask);
  vcvt(dst, product, mask, ROUND_A, part);
}

template <class D, class A, class Round, class... Tags>
KILN_INLINE void vtrc(D& dst, const A& a, Round, const vector_bool& mask, Tags...) {
  __kiln_vr_round<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(mask), Round::value,
                                 KILN_MERGE_OF(Tags));
}

template <class D, class Scalar>
KILN_INLINE void vbr(D& dst, Scalar value) {
  __kiln_vr_fill<KILN_LANES(D)>(KILN_ID(dst), kiln::reg::element<D>(value));
}

template <class D, class Scalar, class... Tags>
KILN_INLINE void vdup(D& dst, const Scalar& value, const vector_bool& mask, Tags...) {
  if constexpr (kiln::reg::kHasTag<kiln::reg::Pos, Tags...>) {
    __kiln_vr_broadcast<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(value), KILN_ID(mask),
                                       KILN_TAG_OF(Pos), KILN_MERGE_OF(Tags));
  } else {
    __kiln_vr_fill<KILN_LANES(D)>(KILN_ID(dst), kiln::reg::element<D>(value), KILN_ID(mask),
                                  KILN_MERGE_OF(Tags));
  }
}

template <class D, class Scalar, class... Tags, KILN_IS_REGISTER(D)>
KILN_INLINE void vci(D& dst, Scalar start, Tags...) {
  __kiln_vr_index<KILN_LANES(D)>(KILN_ID(dst), kiln::reg::element<D>(start), KILN_TAG_OF(Order));
}

template <class D, class D1, class A, class B>
KILN_INLINE void vintlv(D& low, D1& high, const A& a, const B& b) {
  __kiln_vr_interleave<KILN_LANES(D)>(KILN_ID(low), KILN_ID(high), KILN_ID(a), KILN_ID(b));
}

template <class D, class D1, class A, class B>
KILN_INLINE void vdintlv(D& even, D1& odd, const A& a, const B& b) {
  __kiln_vr_deinterleave<KILN_LANES(D)>(KILN_ID(even), KILN_ID(odd), KILN_ID(a), KILN_ID(b));
}

template <class D, class A, class Half, class... Tags>
KILN_INLINE void vpack(D& dst, const A& a, Half, Tags...) {
  using namespace kiln::reg;
  __kiln_vr_pack<unsigned_of(sizeof(ElementOf<A>))>(name(dst), name(a), Half::value);
}

template <class D, class A, class Half>
KILN_INLINE void vunpack(D& dst, const A& a, Half) {
  __kiln_vr_unpack<KILN_LANES(A)>(KILN_ID(dst), KILN_ID(a), Half::value);
}

template <class D, class A, class Index>
KILN_INLINE void vselr(D& dst, const A& a, const Index& indices) {
  __kiln_vr_shuffle<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(indices));
}

template <class D, class A, class... Tags>
KILN_INLINE void vsqz(D& dst, const A& a, const vector_bool& mask, Tags...) {
  __kiln_vr_squeeze<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(a), KILN_ID(mask), KILN_TAG_OF(StoreMode));
}

template <class D>
KILN_INLINE void vusqz(D& dst, const vector_bool& mask) {
  __kiln_vr_unsqueeze<KILN_LANES(D)>(KILN_ID(dst), KILN_ID(mask));
}

template <class D, class A, class Half>
KILN_INLINE void dhistv2(D& bins, const A& a, const vector_bool& mask, Half) {
  __kiln_vr_histogram(KILN_ID(bins), KILN_ID(a), KILN_ID(mask), Half::value, 0);
}

template <class D, class A, class Half>
KILN_INLINE void chistv2(D& bins, const A& a, const vector_bool& mask, Half) {
  __kiln_vr_histogram(KILN_ID(bins), KILN_ID(a), KILN_ID(mask), Half::value, 1);
}

#undef KILN_MERGE_OF
#undef KILN_TAG_OF
