// Making and combining predicates.
#pragma once

#include "cce/registers_types.h"

namespace kiln::reg {

template <unsigned kBytes>
KILN_INLINE Predicate pattern(LanePattern which) {
  constexpr unsigned kAll = CCE_VL / kBytes;
  constexpr unsigned kCounts[] = {kAll, 1,   2,    3,    4,        8,        16, 32,
                                  64,   128, kAll, kAll, kAll / 2, kAll / 4, 0,  0};
  const unsigned every = which == LanePattern::M3 ? 3 : which == LanePattern::M4 ? 4 : 1;
  Predicate result;
  __kiln_vp_set<unsigned_of(kBytes)>(name(result), kCounts[unsigned(which)], every);
  return result;
}

// The first `count` lanes, which it then takes off `count`.
template <unsigned kBytes, class Count>
KILN_INLINE Predicate consume(Count& count) {
  constexpr uint32_t kAll = CCE_VL / kBytes;
  const auto left = static_cast<uint32_t>(count);
  Predicate result;
  __kiln_vp_set<unsigned_of(kBytes)>(name(result), left);
  count = left < kAll ? 0 : left - kAll;
  return result;
}

}  // namespace kiln::reg

#define KILN_PREDICATES_OF(width, bytes)                                                           \
  KILN_INLINE vector_bool pset_##width(LanePattern which) {                                        \
    return kiln::reg::pattern<bytes>(which);                                                       \
  }                                                                                                \
  KILN_INLINE vector_bool pge_##width(LanePattern which) { return pset_##width(which); }           \
  template <class Count>                                                                           \
  KILN_INLINE vector_bool plt_##width(Count& count, decltype(POST_UPDATE)) {                       \
    return kiln::reg::consume<bytes>(count);                                                       \
  }                                                                                                \
  KILN_INLINE void pintlv_##width(vector_bool& low, vector_bool& high, const vector_bool& a,       \
                                  const vector_bool& b) {                                          \
    __kiln_vp_interleave<kiln::reg::unsigned_of(bytes)>(KILN_ID(low), KILN_ID(high), KILN_ID(a),   \
                                                        KILN_ID(b));                               \
  }                                                                                                \
  KILN_INLINE void pdintlv_##width(vector_bool& even, vector_bool& odd, const vector_bool& a,      \
                                   const vector_bool& b) {                                         \
    __kiln_vp_deinterleave<kiln::reg::unsigned_of(bytes)>(KILN_ID(even), KILN_ID(odd), KILN_ID(a), \
                                                          KILN_ID(b));                             \
  }
KILN_PREDICATES_OF(b8, 1)
KILN_PREDICATES_OF(b16, 2)
KILN_PREDICATES_OF(b32, 4)
#undef KILN_PREDICATES_OF

#define KILN_PREDICATE_LOGIC(intrinsic, row)                                               \
  KILN_INLINE void intrinsic(vector_bool& dst, const vector_bool& a, const vector_bool& b, \
                             const vector_bool& mask) {                                    \
    __kiln_vp_##row(KILN_ID(dst), KILN_ID(a), KILN_ID(b), KILN_ID(mask));                  \
  }
KILN_PREDICATE_LOGIC(pand, and)
KILN_PREDICATE_LOGIC(por, or)
KILN_PREDICATE_LOGIC(pxor, xor)
KILN_PREDICATE_LOGIC(psel, select)
#undef KILN_PREDICATE_LOGIC

KILN_INLINE void pnot(vector_bool& dst, const vector_bool& src, const vector_bool& mask) {
  __kiln_vp_not(KILN_ID(dst), KILN_ID(src), KILN_ID(mask));
}
KILN_INLINE void pmov(vector_bool& dst, const vector_bool& src) { dst = src; }
KILN_INLINE void pmov(vector_bool& dst, const vector_bool& src, const vector_bool& mask) {
  pand(dst, src, src, mask);
}
KILN_INLINE void ppack(vector_bool& dst, const vector_bool& src, kiln::reg::HiloPart part) {
  __kiln_vp_pack(KILN_ID(dst), KILN_ID(src), part);
}
KILN_INLINE void punpack(vector_bool& dst, const vector_bool& src, kiln::reg::HiloPart part) {
  __kiln_vp_unpack(KILN_ID(dst), KILN_ID(src), part);
}
template <class Source>
KILN_INLINE void movvp(vector_bool& dst, const Source& src, int16_t group) {
  constexpr kiln::Type kWidth = kiln::reg::unsigned_of(sizeof(kiln::reg::ElementOf<Source>));
  __kiln_vp_from_bits<kWidth>(KILN_ID(dst), KILN_ID(src), group);
}
KILN_INLINE vector_bool movp_b16() {
  vector_bool result;
  __kiln_vp_from_mask<kiln::Type::u16>(KILN_ID(result));
  return result;
}
KILN_INLINE vector_bool movp_b32() {
  vector_bool result;
  __kiln_vp_from_mask<kiln::Type::u32>(KILN_ID(result));
  return result;
}
