// The compile-time modes of the register intrinsics. Ascend C casts its own enumerations to these,
// so the numbers are the vendor's.
#pragma once

#include "kiln/core.h"

// clang-format off
enum class Dist {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8,
  DIST_DS_B16, DIST_DINTLV_B8 = 11, DIST_DINTLV_B16, DIST_UNPK_B8, DIST_UNPK_B16, DIST_BLK,
  DIST_E2B_B16, DIST_E2B_B32, DIST_UNPK_B32, DIST_DINTLV_B32, DIST_UNPK4_B8,
  DIST_US = 1, DIST_DS = 2, DIST_PK = 1,  // for predicates
};
enum class DistVST {
  DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_ONEPT_B8, DIST_ONEPT_B16, DIST_ONEPT_B32,
  DIST_PK_B16, DIST_PK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PK_B64, DIST_INTLV_B32,
  DIST_PK4_B32,
};
enum class LanePattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
// clang-format on
enum class Spr { AR = 74 };

// Kernels have types of their own with names as plain as these, so only the vendor's library, which
// needs them, sees them at file scope.
namespace kiln::reg {
inline namespace modes {

using Pat = LanePattern;
enum class Mode { UNKNOWN_VALUE, MERGING_VALUE, ZEROING_VALUE };
enum class Post { NO_POST_UPDATE_VALUE, POST_UPDATE_VALUE };
enum class ROUND { R, A, F, C, Z, O, H };
enum class RoundingSaturation { RS_DISABLE_VALUE, RS_ENABLE_VALUE };
enum class Part { EVEN, ODD };
enum class Part_T { P0, P1, P2, P3 };
enum class HiloPart { Lower, Higher };
enum class Pos { LOWEST, HIGHEST };
enum class Bin { N0, N1 };
enum class Order { INC_ORDER_VALUE, DEC_ORDER_VALUE };
enum class StoreMode { NOSTORED, STORED };

}  // namespace modes

template <auto kValue>
using Tag = std::integral_constant<decltype(kValue), kValue>;

template <class Family, class... Tags>
inline constexpr bool kHasTag = (std::is_same_v<typename Tags::value_type, Family> || ...);

// The value of the tag of this family, if there is one.
template <class Family, class... Tags>
constexpr unsigned tag_value(unsigned fallback = 0) {
  ((fallback = kHasTag<Family, Tags> ? unsigned(Tags::value) : fallback), ...);
  return fallback;
}

template <class... Tags>
inline constexpr bool kPost = tag_value<Post, Tags...>() != 0;
template <class... Tags>
inline constexpr bool kMerge = Mode(tag_value<Mode, Tags...>()) == Mode::MERGING_VALUE;
template <class... Tags>
inline constexpr unsigned kPart = tag_value<Part, Tags...>(tag_value<Part_T, Tags...>());

}  // namespace kiln::reg

namespace __cce_simd {

#define KILN_TAG(name, value) inline constexpr ::kiln::reg::Tag<value> name{};
#define KILN_MODE_TAG(name, value) KILN_TAG(name, ::kiln::reg::value)
#define KILN_LOAD_TAG(name) KILN_TAG(name, Dist::DIST_##name)
#define KILN_STORE_TAG(name) KILN_TAG(name, DistVST::DIST_##name)
#define KILN_PATTERN_TAG(name) KILN_TAG(PAT_##name, LanePattern::name)
#define KILN_ROUND_TAG(letter)                                              \
  using Round##letter##Type = ::kiln::reg::Tag<::kiln::reg::ROUND::letter>; \
  inline constexpr Round##letter##Type ROUND_##letter{};

// The orders of `vf.barrier`.
enum LocalBarrier {
  VST_VLD = 0,
  VLD_VST = 1,
  VST_VST = 2,
  VV_ALL = 3,
  ST_VLD = 4,
  ST_VST = 4,
  LD_VST = 4,
  SV_ALL = 4,
  VST_LD = 5,
  VST_ST = 5,
  VLD_ST = 5,
  VS_ALL = 5,
};

// clang-format off
KILN_LOAD_TAG(NORM) KILN_LOAD_TAG(BRC_B8) KILN_LOAD_TAG(BRC_B16) KILN_LOAD_TAG(BRC_B32)
KILN_LOAD_TAG(US_B8) KILN_LOAD_TAG(US_B16) KILN_LOAD_TAG(DS_B8) KILN_LOAD_TAG(DS_B16)
KILN_LOAD_TAG(DINTLV_B8) KILN_LOAD_TAG(DINTLV_B16) KILN_LOAD_TAG(DINTLV_B32) KILN_LOAD_TAG(UNPK_B8)
KILN_LOAD_TAG(UNPK_B16) KILN_LOAD_TAG(UNPK_B32) KILN_LOAD_TAG(UNPK4_B8) KILN_LOAD_TAG(BLK)
KILN_LOAD_TAG(E2B_B16) KILN_LOAD_TAG(E2B_B32) KILN_LOAD_TAG(US) KILN_LOAD_TAG(DS) KILN_LOAD_TAG(PK)
KILN_STORE_TAG(NORM_B8) KILN_STORE_TAG(NORM_B16) KILN_STORE_TAG(NORM_B32) KILN_STORE_TAG(ONEPT_B8)
KILN_STORE_TAG(ONEPT_B16) KILN_STORE_TAG(ONEPT_B32) KILN_STORE_TAG(PK_B16) KILN_STORE_TAG(PK_B32)
KILN_STORE_TAG(INTLV_B8) KILN_STORE_TAG(INTLV_B16) KILN_STORE_TAG(PK_B64) KILN_STORE_TAG(INTLV_B32)
KILN_STORE_TAG(PK4_B32)
KILN_PATTERN_TAG(ALL) KILN_PATTERN_TAG(VL1) KILN_PATTERN_TAG(VL2) KILN_PATTERN_TAG(VL3)
KILN_PATTERN_TAG(VL4) KILN_PATTERN_TAG(VL8) KILN_PATTERN_TAG(VL16) KILN_PATTERN_TAG(VL32)
KILN_PATTERN_TAG(VL64) KILN_PATTERN_TAG(VL128) KILN_PATTERN_TAG(M3) KILN_PATTERN_TAG(M4)
KILN_PATTERN_TAG(H) KILN_PATTERN_TAG(Q) KILN_PATTERN_TAG(ALLF)
KILN_ROUND_TAG(R) KILN_ROUND_TAG(A) KILN_ROUND_TAG(F) KILN_ROUND_TAG(C) KILN_ROUND_TAG(Z)
KILN_ROUND_TAG(O) KILN_ROUND_TAG(H)
KILN_TAG(SPR_AR, Spr::AR)
KILN_MODE_TAG(MODE_UNKNOWN, Mode::UNKNOWN_VALUE)
KILN_MODE_TAG(MODE_MERGING, Mode::MERGING_VALUE)
KILN_MODE_TAG(MODE_ZEROING, Mode::ZEROING_VALUE)
KILN_MODE_TAG(NO_POST_UPDATE, Post::NO_POST_UPDATE_VALUE)
KILN_MODE_TAG(POST_UPDATE, Post::POST_UPDATE_VALUE)
KILN_MODE_TAG(RS_DISABLE, RoundingSaturation::RS_DISABLE_VALUE)
KILN_MODE_TAG(RS_ENABLE, RoundingSaturation::RS_ENABLE_VALUE)
KILN_MODE_TAG(PART_EVEN, Part::EVEN) KILN_MODE_TAG(PART_ODD, Part::ODD)
KILN_MODE_TAG(PART_P0, Part_T::P0) KILN_MODE_TAG(PART_P1, Part_T::P1)
KILN_MODE_TAG(PART_P2, Part_T::P2) KILN_MODE_TAG(PART_P3, Part_T::P3)
KILN_MODE_TAG(LOWER, HiloPart::Lower) KILN_MODE_TAG(HIGHER, HiloPart::Higher)
KILN_MODE_TAG(POS_LOWEST, Pos::LOWEST) KILN_MODE_TAG(POS_HIGHEST, Pos::HIGHEST)
KILN_MODE_TAG(Bin_N0, Bin::N0) KILN_MODE_TAG(Bin_N1, Bin::N1)
KILN_MODE_TAG(INC_ORDER, Order::INC_ORDER_VALUE) KILN_MODE_TAG(DEC_ORDER, Order::DEC_ORDER_VALUE)
KILN_MODE_TAG(MODE_NO_STORED, StoreMode::NOSTORED) KILN_MODE_TAG(MODE_STORED, StoreMode::STORED)

}  // namespace __cce_simd
// clang-format on

#undef KILN_TAG
#undef KILN_MODE_TAG
#undef KILN_LOAD_TAG
#undef KILN_STORE_TAG
#undef KILN_PATTERN_TAG
#undef KILN_ROUND_TAG

using namespace __cce_simd;
