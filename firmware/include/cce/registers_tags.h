// The compile-time modes of the register intrinsics.
#pragma once

#include "kiln/core.h"

// clang-format off
enum class Dist {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8,
  DIST_DS_B16, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32, DIST_UNPK_B8, DIST_UNPK_B16,
  DIST_UNPK_B32, DIST_UNPK4_B8, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32, DIST_US, DIST_DS, DIST_PK,
};
enum class DistVST {
  DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_ONEPT_B8, DIST_ONEPT_B16, DIST_ONEPT_B32,
  DIST_PK_B16, DIST_PK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PK_B64, DIST_INTLV_B32,
  DIST_PK4_B32,
};
enum class LanePattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
// clang-format on
enum class Spr { AR = 74 };

namespace __cce_simd {

// A tag's value is the operand of the instruction.
template <class Family, unsigned kValue>
struct Tag {
  using value_type = Family;
  static constexpr unsigned value = kValue;
};
struct InactiveTag;
struct PostTag;
struct RoundTag;
struct SaturateTag;
struct PartTag;
struct HalfTag;
struct OrderTag;
struct StoredTag;

#define KILN_TAG(Family, name, value) inline constexpr Tag<Family, value> name{};
#define KILN_ENUM_TAG(Enum, name, value) \
  inline constexpr std::integral_constant<Enum, Enum::value> name{};
#define KILN_LOAD_TAG(name) KILN_ENUM_TAG(Dist, name, DIST_##name)
#define KILN_STORE_TAG(name) KILN_ENUM_TAG(DistVST, name, DIST_##name)
#define KILN_PATTERN_TAG(name) KILN_ENUM_TAG(LanePattern, PAT_##name, name)
#define KILN_ROUND_TAG(letter, value)               \
  using Round##letter##Type = Tag<RoundTag, value>; \
  KILN_TAG(RoundTag, ROUND_##letter, value)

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
KILN_ROUND_TAG(R, 0) KILN_ROUND_TAG(A, 1) KILN_ROUND_TAG(F, 2) KILN_ROUND_TAG(C, 3)
KILN_ROUND_TAG(Z, 4) KILN_ROUND_TAG(O, 5) KILN_ROUND_TAG(H, 6)
KILN_ENUM_TAG(Spr, SPR_AR, AR)
KILN_TAG(InactiveTag, MODE_ZEROING, 0) KILN_TAG(InactiveTag, MODE_MERGING, 1)
KILN_TAG(PostTag, NO_POST_UPDATE, 0) KILN_TAG(PostTag, POST_UPDATE, 1)
KILN_TAG(SaturateTag, RS_DISABLE, 0) KILN_TAG(SaturateTag, RS_ENABLE, 1)
KILN_TAG(PartTag, PART_EVEN, 0) KILN_TAG(PartTag, PART_ODD, 1) KILN_TAG(PartTag, PART_P0, 0)
KILN_TAG(PartTag, PART_P1, 1) KILN_TAG(PartTag, PART_P2, 2) KILN_TAG(PartTag, PART_P3, 3)
KILN_TAG(HalfTag, LOWER, 0) KILN_TAG(HalfTag, HIGHER, 1) KILN_TAG(HalfTag, POS_LOWEST, 0)
KILN_TAG(HalfTag, POS_HIGHEST, 1) KILN_TAG(HalfTag, Bin_N0, 0) KILN_TAG(HalfTag, Bin_N1, 1)
KILN_TAG(OrderTag, INC_ORDER, 0) KILN_TAG(OrderTag, DEC_ORDER, 1)
KILN_TAG(StoredTag, MODE_NO_STORED, 0) KILN_TAG(StoredTag, MODE_STORED, 1)
// clang-format on

#undef KILN_TAG
#undef KILN_ENUM_TAG
#undef KILN_LOAD_TAG
#undef KILN_STORE_TAG
#undef KILN_PATTERN_TAG
#undef KILN_ROUND_TAG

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

// The value of the tag of this family, if there is one.
template <class Family, class... Tags>
constexpr unsigned tag_value(unsigned fallback = 0) {
  ((fallback =
        std::is_same_v<typename Tags::value_type, Family> ? unsigned(Tags::value) : fallback),
   ...);
  return fallback;
}

}  // namespace __cce_simd

using namespace __cce_simd;
