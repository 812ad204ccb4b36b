// Fixpipe's conversions. They have the chip's numbers, which tiling data and packed words carry.
#pragma once

#include "kiln/core.h"

// A name that starts with V takes one parameter for each column. The generations share 12 and 13,
// so those of the other generation get numbers that no chip has.
// clang-format off
enum QuantMode_t : uint8_t {
  NoQuant = 0, F322F16 = 1, F322BF16 = 16,
  VQF322HIF8_PRE = 2, QF322HIF8_PRE, VQF322HIF8_PRE_HYBRID, QF322HIF8_PRE_HYBRID,
  VREQ8 = 8, REQ8, VDEQF16, DEQF16,
  VSHIFTS322S16 = KILN_ARCH == 2201 ? 12 : 62, SHIFTS322S16,
  VQF322FP8_PRE = KILN_ARCH == 2201 ? 62 : 12, QF322FP8_PRE,
  VQF322F32_PRE = 14, QF322F32_PRE,
  VQF162B8_PRE = 17, QF162B8_PRE, VQF162S4_PRE, QF162S4_PRE, VREQ4, REQ4,
  VQF322B8_PRE, QF322B8_PRE, VQF322S4_PRE, QF322S4_PRE, VDEQS16, DEQS16,
  VQF162S16_PRE, QF162S16_PRE, VQF322F16_PRE, QF322F16_PRE, VQF322BF16_PRE, QF322BF16_PRE,
  VQS322BF16_PRE, QS322BF16_PRE,
};
// clang-format on
enum QuantMode_post : uint8_t { NoConv };

namespace kiln {

constexpr bool is_scaled(QuantMode_t mode) {
  return mode != NoQuant && mode != F322F16 && mode != F322BF16;
}

// The twin of a mode with one parameter.
constexpr QuantMode_t per_column(QuantMode_t mode) { return QuantMode_t(mode - 1); }

// The `mode` operand of the Fixpipe instructions.
KILN_INLINE uint64_t fix_mode(uint64_t mode) {
#define KILN_TWINS(name, operand) \
  case name:                      \
    return operand;               \
  case V##name:                   \
    return operand + 1;
  if (mode == NoQuant || mode == F322F16) return mode;
  if (mode == F322BF16) return 2;
  switch (mode) {
    KILN_TWINS(DEQF16, 3)
    KILN_TWINS(REQ8, 5)
    KILN_TWINS(QF322B8_PRE, 7)
    KILN_TWINS(REQ4, 9)
    KILN_TWINS(QF322S4_PRE, 11)
    KILN_TWINS(SHIFTS322S16, 13)
    KILN_TWINS(QS322BF16_PRE, 15)
    KILN_TWINS(QF322F16_PRE, 17)
    KILN_TWINS(QF322BF16_PRE, 19)
    KILN_TWINS(QF322F32_PRE, 21)
    KILN_TWINS(QF322FP8_PRE, 23)
    KILN_TWINS(QF322HIF8_PRE, 25)
    KILN_TWINS(QF322HIF8_PRE_HYBRID, 27)
  }
#undef KILN_TWINS
  __kiln_report_finding(Finding::unsupported, Severity::fatal,
                        "Fixpipe has no quantisation mode %d on this chip",
                        "use a QuantMode_t that converts from float or int32_t", mode);
  return 0;
}

}  // namespace kiln
