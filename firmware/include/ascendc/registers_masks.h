// MaskReg, AddrReg and LocalMemBar.
#pragma once

#include "ascendc/registers_types.h"

namespace AscendC::Reg {

template <class T, const RegTrait& kTrait = RegTraitNumOne>
KILN_INLINE MaskReg UpdateMask(uint32_t& count) {
  return kiln::reg::consume<sizeof(T) / kTrait.REG_NUM>(count);
}

template <class T, MaskPattern kPattern = MaskPattern::ALL, const RegTrait& kTrait = RegTraitNumOne>
KILN_INLINE MaskReg CreateMask() {
  return kiln::reg::pattern<sizeof(T) / kTrait.REG_NUM>(kPattern);
}

template <class T>
KILN_INLINE MaskReg MoveMask() {
  return sizeof(T) == 2 ? movp_b16() : movp_b32();
}

template <class T = DefaultType, int16_t kGroup, class U>
KILN_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& src) {
  movvp(dst, src, kGroup);
}

KILN_INLINE void Not(MaskReg& dst, MaskReg& src, MaskReg& mask) { pnot(dst, src, mask); }
KILN_INLINE void And(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { pand(dst, a, b, mask); }
KILN_INLINE void Or(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { por(dst, a, b, mask); }
KILN_INLINE void Xor(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { pxor(dst, a, b, mask); }
KILN_INLINE void Select(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) {
  psel(dst, a, b, mask);
}
KILN_INLINE void Move(MaskReg& dst, MaskReg& src, MaskReg& mask) { pmov(dst, src, mask); }
KILN_INLINE void Move(MaskReg& dst, MaskReg& src) { dst = src; }

template <class T>
KILN_INLINE void Interleave(MaskReg& low, MaskReg& high, MaskReg& a, MaskReg& b) {
  using namespace kiln::reg;
  __kiln_vp_interleave<unsigned_of(sizeof(T))>(name(low), name(high), name(a), name(b));
}
template <class T>
KILN_INLINE void DeInterleave(MaskReg& even, MaskReg& odd, MaskReg& a, MaskReg& b) {
  using namespace kiln::reg;
  __kiln_vp_deinterleave<unsigned_of(sizeof(T))>(name(even), name(odd), name(a), name(b));
}
template <HighLowPart kPart = HighLowPart::LOWEST>
KILN_INLINE void Pack(MaskReg& dst, MaskReg& src) {
  __kiln_vp_pack(KILN_ID(dst), KILN_ID(src), kPart);
}
template <HighLowPart kPart = HighLowPart::LOWEST>
KILN_INLINE void UnPack(MaskReg& dst, MaskReg& src) {
  __kiln_vp_unpack(KILN_ID(dst), KILN_ID(src), kPart);
}

template <class T, class... IndicesAndStrides>
KILN_INLINE AddrReg CreateAddrReg(IndicesAndStrides... values) {
  return kiln::reg::indexed_offset<sizeof(T)>(values...);
}

template <MemType kFrom, MemType kTo>
KILN_INLINE void LocalMemBar() {
  constexpr auto is_scalar = [](MemType type) {
    return type == MemType::SCALAR_STORE || type == MemType::SCALAR_LOAD ||
           type == MemType::SCALAR_ALL;
  };
  static_assert(kFrom != MemType::VEC_LOAD || kTo != MemType::VEC_LOAD, "loads never conflict");
  mem_bar(is_scalar(kFrom)             ? SV_ALL
          : is_scalar(kTo)             ? VS_ALL
          : kFrom == MemType::VEC_ALL  ? VV_ALL
          : kFrom == MemType::VEC_LOAD ? VLD_VST
          : kTo == MemType::VEC_LOAD   ? VST_VLD
                                       : VST_VST);
}

}  // namespace AscendC::Reg
