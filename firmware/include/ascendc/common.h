// Positions, constants and small helpers of Ascend C.
#pragma once

#include <cstdint>

#include "cce/rules.h"
#include "kiln/core.h"

using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e8m0_t = float8_e8m0_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;
using int4b_t = kiln::Int4;

namespace AscendC {

using ::int4b_t;

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

// clang-format off
enum class TPosition : int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM,
  TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX,
};
// clang-format on
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position) {
  switch (position) {
    case TPosition::GM:
    case TPosition::CO2:
      return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::SPM:
    case TPosition::TSCM:
      return Hardware::L1;
    case TPosition::A2:
      return Hardware::L0A;
    case TPosition::B2:
      return Hardware::L0B;
    case TPosition::CO1:
      return Hardware::L0C;
    case TPosition::C2:
      return Hardware::BIAS;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL:
      return Hardware::FIXBUF;
    default:
      return Hardware::UB;
  }
}

inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr uint8_t DEFAULT_BLK_NUM = 8;
inline constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t K_MAX_DIM = 8;
inline constexpr int32_t K_MAX_SHAPE_DIM = 8;

inline constexpr uint32_t TOTAL_UB_SIZE = (KILN_ARCH == 2201 ? 192 : 248) * 1024;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = (KILN_ARCH == 2201 ? 184 : 248) * 1024;
// The library's scratch, above the user's part of UB.
inline constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - (KILN_ARCH == 2201 ? 128 : 0);
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0C_SIZE = (KILN_ARCH == 2201 ? 128 : 256) * 1024;

template <class T, class U>
using IsSameType = std::is_same<T, U>;
template <bool kCondition, class T, class U>
using Conditional = std::conditional<kCondition, T, U>;
template <class T>
using PrimT = T;

template <class T, class... Candidates>
constexpr bool SupportType() {
  return (std::is_same_v<T, Candidates> || ...);
}

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
template <class T, class U>
constexpr auto Ceil(T a, U b)
    -> std::enable_if_t<std::is_integral_v<T> && std::is_integral_v<U>, T> {
  return static_cast<T>(b == 0 ? 0 : (a + b - 1) / b);
}

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::false_type;
using std::integral_constant;
using std::is_base_of;
using std::is_convertible;
using std::is_same;
using std::is_same_v;
using std::true_type;

template <class T, class U>
constexpr std::common_type_t<T, U> min(T a, U b) {
  return b < a ? b : a;
}
template <class T, class U>
constexpr std::common_type_t<T, U> max(T a, U b) {
  return a < b ? b : a;
}
template <class T, class U>
constexpr auto ceil_division(T a, U b) {
  return (a + b - 1) / b;
}
template <class T, class U>
constexpr auto ceil_div(T a, U b) {
  return ceil_division(a, b);
}
template <class T, class U>
constexpr auto ceil_align(T a, U b) {
  return ceil_division(a, b) * b;
}
}  // namespace Std

}  // namespace AscendC

inline constexpr int32_t g_coreType = kiln::kIsAic ? AscendC::AIC : AscendC::AIV;
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

namespace kiln {

// Hardware lists the memories in the order of Space.
constexpr Space space_of(AscendC::Hardware memory) { return static_cast<Space>(memory); }
constexpr Space space_of(AscendC::TPosition position) {
  return space_of(AscendC::GetPhyType(position));
}

}  // namespace kiln
