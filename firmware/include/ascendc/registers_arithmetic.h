// The arithmetic of AscendC::Reg. Leading type parameters only restate the registers' types.
#pragma once

#include "ascendc/registers_types.h"

namespace kiln::reg {

constexpr unsigned rounding_of(AscendC::RoundMode mode) {
  using AscendC::RoundMode;
  constexpr RoundMode kOrder[] = {
      RoundMode::CAST_RINT,  RoundMode::CAST_ROUND, RoundMode::CAST_FLOOR, RoundMode::CAST_CEIL,
      RoundMode::CAST_TRUNC, RoundMode::CAST_ODD,   RoundMode::CAST_HYBRID};
  for (unsigned i = 0; i < 7; ++i) {
    if (kOrder[i] == mode) return i;
  }
  return 0;
}

constexpr unsigned comparison_of(AscendC::CMPMODE mode) {
  using AscendC::CMPMODE;
  constexpr CMPMODE kOrder[] = {CMPMODE::EQ, CMPMODE::NE, CMPMODE::LT,
                                CMPMODE::GT, CMPMODE::GE, CMPMODE::LE};
  unsigned i = 0;
  while (kOrder[i] != mode) ++i;
  return i;
}

}  // namespace kiln::reg

namespace AscendC::Reg {

#define KILN_T class T = DefaultType
#define KILN_TU class T = DefaultType, class U = DefaultType
#define KILN_MODE auto kMode = MaskMergeMode::ZEROING
#define KILN_ONE(tensor) ::kiln::reg::only(tensor)

#define KILN_UNARY(Name, builtin, ...)                                                        \
  template <KILN_T, KILN_MODE, class R, KILN_IS_REGISTER(R)>                                  \
  KILN_INLINE void Name(R& dst, R& a, MaskReg& mask) {                                        \
    KILN_EACH_PART(R, mask) {                                                                 \
      builtin<KILN_LANES(R)>(part.of(dst), part.of(a), part.mask(), kiln::reg::merges(kMode), \
                             ##__VA_ARGS__);                                                  \
    }                                                                                         \
  }
#define KILN_BINARY(Name, builtin, ...)                                         \
  template <KILN_T, KILN_MODE, class R, KILN_IS_REGISTER(R)>                    \
  KILN_INLINE void Name(R& dst, R& a, R& b, MaskReg& mask) {                    \
    KILN_EACH_PART(R, mask) {                                                   \
      builtin<KILN_LANES(R)>(part.of(dst), part.of(a), part.of(b), part.mask(), \
                             kiln::reg::merges(kMode), ##__VA_ARGS__);          \
    }                                                                           \
  }
#define KILN_SHIFT(Name, builtin)                                               \
  template <KILN_TU, KILN_MODE, class R, class Amounts>                         \
  KILN_INLINE void Name(R& dst, R& a, Amounts& b, MaskReg& mask) {              \
    KILN_EACH_PART(R, mask) {                                                   \
      builtin<KILN_LANES(R)>(part.of(dst), part.of(a), part.of(b), part.mask(), \
                             kiln::reg::merges(kMode));                         \
    }                                                                           \
  }
#define KILN_WITH_SCALAR(Name, builtin)                                                       \
  template <KILN_T, class Scalar, KILN_MODE, class R>                                         \
  KILN_INLINE void Name(R& dst, R& a, Scalar b, MaskReg& mask) {                              \
    KILN_EACH_PART(R, mask) {                                                                 \
      builtin<KILN_LANES(R)>(part.of(dst), part.of(a), kiln::reg::element<R>(b), part.mask(), \
                             kiln::reg::merges(kMode));                                       \
    }                                                                                         \
  }
#define KILN_WITH_CARRY(Name, intrinsic)                                                     \
  template <KILN_T, class R>                                                                 \
  KILN_INLINE void Name(MaskReg& carry, R& dst, R& a, R& b, MaskReg& mask) {                 \
    intrinsic(carry, dst, a, b, mask);                                                       \
  }                                                                                          \
  template <KILN_T, class R>                                                                 \
  KILN_INLINE void Name##C(MaskReg& carry, R& dst, R& a, R& b, MaskReg& in, MaskReg& mask) { \
    intrinsic##s(carry, dst, a, b, in, mask);                                                \
  }

KILN_UNARY(Abs, __kiln_vr_abs)
KILN_UNARY(Neg, __kiln_vr_neg)
KILN_UNARY(Relu, __kiln_vr_relu)
KILN_UNARY(Not, __kiln_vr_not)
KILN_UNARY(Exp, __kiln_vr_exp, kiln::reg::keeps_subnormals(kMode))
KILN_UNARY(Ln, __kiln_vr_ln, kiln::reg::keeps_subnormals(kMode))
KILN_UNARY(Log, __kiln_vr_ln, kiln::reg::keeps_subnormals(kMode))
KILN_UNARY(Log2, __kiln_vr_log2, kiln::reg::keeps_subnormals(kMode))
KILN_UNARY(Log10, __kiln_vr_log10, kiln::reg::keeps_subnormals(kMode))
KILN_UNARY(Sqrt, __kiln_vr_sqrt, kiln::reg::keeps_subnormals(kMode))
KILN_BINARY(Add, __kiln_vr_add)
KILN_BINARY(Sub, __kiln_vr_sub)
KILN_BINARY(Mul, __kiln_vr_mul)
KILN_BINARY(Div, __kiln_vr_div, kiln::reg::keeps_subnormals(kMode))
KILN_BINARY(Max, __kiln_vr_max)
KILN_BINARY(Min, __kiln_vr_min)
KILN_BINARY(And, __kiln_vr_and)
KILN_BINARY(Or, __kiln_vr_or)
KILN_BINARY(Xor, __kiln_vr_xor)
KILN_BINARY(Prelu, __kiln_vr_prelu)
KILN_BINARY(AbsSub, __kiln_vr_abs_diff)
KILN_BINARY(MulAddDst, __kiln_vr_mul_add)
KILN_BINARY(MulDstAdd, __kiln_vr_mul_dst_add)
KILN_SHIFT(ShiftLeft, __kiln_vr_shl)
KILN_SHIFT(ShiftRight, __kiln_vr_shr)
KILN_WITH_SCALAR(Adds, __kiln_vr_adds)
KILN_WITH_SCALAR(Muls, __kiln_vr_muls)
KILN_WITH_SCALAR(Maxs, __kiln_vr_maxs)
KILN_WITH_SCALAR(Mins, __kiln_vr_mins)
KILN_WITH_SCALAR(ShiftLefts, __kiln_vr_shls)
KILN_WITH_SCALAR(ShiftRights, __kiln_vr_shrs)
KILN_WITH_SCALAR(LeakyRelu, __kiln_vr_prelus)
KILN_WITH_SCALAR(Axpy, __kiln_vr_axpy)
KILN_WITH_CARRY(Add, vaddc)
KILN_WITH_CARRY(Sub, vsubc)

template <KILN_T, MaskMergeMode kMode = MaskMergeMode::MERGING, class R, KILN_IS_REGISTER(R)>
KILN_INLINE void Move(R& dst, R& src, const MaskReg& mask) {
  KILN_EACH_PART(R, mask) {
    __kiln_vr_move<KILN_LANES(R)>(part.of(dst), part.of(src), part.mask(),
                                  kiln::reg::merges(kMode));
  }
}
template <KILN_T, class R, KILN_IS_REGISTER(R)>
KILN_INLINE void Move(R& dst, R& src) {
  dst = src;
}

template <KILN_T, class R>
KILN_INLINE void Mull(R& low, R& high, R& a, R& b, MaskReg& mask) {
  vmull(low, high, a, b, mask);
}

template <KILN_TU, RegLayout kLayout = RegLayout::ZERO, KILN_MODE, class D, class S>
KILN_INLINE void ExpSub(D& dst, S& a, S& b, MaskReg& mask) {
  __kiln_vr_exp_sub<KILN_LANES(S)>(KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask), kLayout);
}

template <KILN_TU, class Scalar, RegLayout kLayout = RegLayout::ZERO, class D, class S>
KILN_INLINE void MulsCast(D& dst, S& src, Scalar scale, MaskReg& mask) {
  vmulscvt(dst, src, scale, mask, kiln::reg::Tag<kiln::reg::Part(kLayout)>());
}

template <KILN_T, CMPMODE kMode = CMPMODE::EQ, class R>
KILN_INLINE void Compare(MaskReg& dst, R& a, R& b, MaskReg& mask) {
  __kiln_vr_compare<KILN_LANES(R)>(KILN_ID(dst), kiln::reg::comparison_of(kMode), KILN_ONE(a),
                                   KILN_ONE(b), KILN_ID(mask));
}
template <KILN_T, CMPMODE kMode = CMPMODE::EQ, class R, class Scalar>
KILN_INLINE void Compares(MaskReg& dst, R& a, Scalar b, MaskReg& mask) {
  __kiln_vr_compares<KILN_LANES(R)>(KILN_ID(dst), kiln::reg::comparison_of(kMode), KILN_ONE(a),
                                    kiln::reg::element<R>(b), KILN_ID(mask));
}
template <KILN_T, class R, KILN_IS_REGISTER(R)>
KILN_INLINE void Select(R& dst, R& a, R& b, MaskReg& mask) {
  KILN_EACH_PART(R, mask) {
    __kiln_vr_select<KILN_LANES(R)>(part.of(dst), part.of(a), part.of(b), part.mask());
  }
}

template <KILN_TU, const CastTrait& kTrait = kDefaultCastTrait, class D, class S>
KILN_INLINE void Cast(D& dst, S& src, MaskReg& mask) {
  using To = kiln::reg::ElementOf<D>;
  using From = kiln::reg::ElementOf<S>;
  constexpr bool kHasParts = sizeof(To) != sizeof(From) && kTrait.layoutMode != RegLayout::UNKNOWN;
  __kiln_vr_cast<kiln::type_of<To>, kiln::type_of<From>>(
      KILN_ONE(dst), KILN_ONE(src), KILN_ID(mask), kiln::reg::rounding_of(kTrait.roundMode),
      kHasParts ? int(kTrait.layoutMode) : 0, kTrait.satMode != SatMode::NO_SAT,
      kiln::reg::merges(kTrait.mrgMode));
}
template <KILN_T, RoundMode kRound = RoundMode::CAST_NONE, KILN_MODE, class R>
KILN_INLINE void Truncate(R& dst, R& src, MaskReg& mask) {
  __kiln_vr_round<KILN_LANES(R)>(KILN_ID(dst), KILN_ID(src), KILN_ID(mask),
                                 kiln::reg::rounding_of(kRound), kiln::reg::merges(kMode));
}

template <KILN_T, class Scalar, class R>
KILN_INLINE void Duplicate(R& dst, Scalar value) {
  for (auto& reg : dst.reg) vbr(reg, value);
}
template <KILN_T, MaskMergeMode kMode = MaskMergeMode::ZEROING, class Scalar, class R,
          class = std::enable_if_t<!std::is_same_v<Scalar, R>>>
KILN_INLINE void Duplicate(R& dst, Scalar value, MaskReg& mask) {
  KILN_EACH_PART(R, mask) {
    __kiln_vr_fill<KILN_LANES(R)>(part.of(dst), kiln::reg::element<R>(value), part.mask(),
                                  kiln::reg::merges(kMode));
  }
}
template <KILN_T, HighLowPart kLane = HighLowPart::LOWEST, KILN_MODE, class R>
KILN_INLINE void Duplicate(R& dst, R& src, MaskReg& mask) {
  __kiln_vr_broadcast<KILN_LANES(R)>(KILN_ONE(dst), KILN_ONE(src), KILN_ID(mask), kLane,
                                     kiln::reg::merges(kMode));
}
template <KILN_T, IndexOrder kOrder = IndexOrder::INCREASE_ORDER, class Scalar, class R>
KILN_INLINE void Arange(R& dst, Scalar start) {
  __kiln_vr_index<KILN_LANES(R)>(KILN_ONE(dst), kiln::reg::element<R>(start), kOrder);
}

template <KILN_T, class R, KILN_IS_REGISTER(R)>
KILN_INLINE void Interleave(R& low, R& high, R& a, R& b) {
  __kiln_vr_interleave<KILN_LANES(R)>(KILN_ONE(low), KILN_ID(high), KILN_ID(a), KILN_ID(b));
}
template <KILN_T, class R, KILN_IS_REGISTER(R)>
KILN_INLINE void DeInterleave(R& even, R& odd, R& a, R& b) {
  __kiln_vr_deinterleave<KILN_LANES(R)>(KILN_ONE(even), KILN_ID(odd), KILN_ID(a), KILN_ID(b));
}
template <KILN_TU, HighLowPart kPart = HighLowPart::LOWEST, class D, class S, KILN_IS_REGISTER(D)>
KILN_INLINE void Pack(D& dst, S& src) {
  KILN_ONE(src);
  vpack(dst, src, kiln::reg::Tag<kiln::reg::HiloPart(kPart)>());
}
template <KILN_TU, HighLowPart kPart = HighLowPart::LOWEST, class D, class S, KILN_IS_REGISTER(D)>
KILN_INLINE void UnPack(D& dst, S& src) {
  __kiln_vr_unpack<KILN_LANES(S)>(KILN_ONE(dst), KILN_ID(src), kPart);
}
template <KILN_TU, class R, class Index>
KILN_INLINE void Gather(R& dst, R& src, Index& indices) {
  __kiln_vr_shuffle<KILN_LANES(R)>(KILN_ONE(dst), KILN_ID(src), KILN_ID(indices));
}
template <KILN_T, GatherMaskMode kStore = GatherMaskMode::NO_STORE_REG, class R>
KILN_INLINE void Squeeze(R& dst, R& src, MaskReg& mask) {
  __kiln_vr_squeeze<KILN_LANES(R)>(KILN_ONE(dst), KILN_ID(src), KILN_ID(mask), kStore);
}
template <KILN_T, class R>
KILN_INLINE void Unsqueeze(R& dst, MaskReg& mask) {
  __kiln_vr_unsqueeze<KILN_LANES(R)>(KILN_ONE(dst), KILN_ID(mask));
}

template <ReduceType kType = ReduceType::SUM, KILN_TU, KILN_MODE, class D, class S>
KILN_INLINE void Reduce(D& dst, const S& src, const MaskReg& mask) {
  __kiln_vr_reduce<KILN_LANES(S)>(KILN_ONE(dst), kType, KILN_ONE(src), KILN_ID(mask), 0);
}
template <ReduceType kType = ReduceType::SUM, KILN_TU, KILN_MODE, class D, class S>
KILN_INLINE void ReduceDataBlock(D& dst, const S& src, const MaskReg& mask) {
  __kiln_vr_reduce<KILN_LANES(S)>(KILN_ONE(dst), kType, KILN_ONE(src), KILN_ID(mask), 1);
}
template <ReduceType kType, class T, MaskMergeMode, class R>
KILN_INLINE void ReduceDataBlock(R& dst, const R& src, const MaskReg& mask) {
  ReduceDataBlock<kType>(dst, src, mask);
}
template <PairReduce = PairReduce::SUM, KILN_T, KILN_MODE, class R>
KILN_INLINE void PairReduceElem(R& dst, const R& src, const MaskReg& mask) {
  vcpadd(dst, src, mask);
}
template <KILN_TU, HistogramsBinType kHalf, HistogramsType kType, class S, class D>
KILN_INLINE void Histograms(D& bins, S& src, MaskReg& mask) {
  __kiln_vr_histogram(KILN_ID(bins), KILN_ID(src), KILN_ID(mask), kHalf, kType);
}

#undef KILN_T
#undef KILN_TU
#undef KILN_MODE
#undef KILN_ONE
#undef KILN_UNARY
#undef KILN_BINARY
#undef KILN_SHIFT
#undef KILN_WITH_SCALAR
#undef KILN_WITH_CARRY

}  // namespace AscendC::Reg
