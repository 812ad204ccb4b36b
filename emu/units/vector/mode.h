// How a core's CTRL register and its chip set the mode of vector arithmetic.
#pragma once

#include "emu/compute/arithmetic.h"

namespace kiln::emu {
class Issue;
}

namespace kiln::emu::vector {

inline constexpr unsigned kCtrlKeepInfinities = 48;    // 0: f16 results saturate, and NaN gives 0
inline constexpr unsigned kCtrlSaturateIntegers = 53;  // 0: integer arithmetic wraps
inline constexpr unsigned kCtrlWrapCasts = 59;         // 0: casts to integers saturate

// For arithmetic or a cast whose result has this type.
Mode mode_for(Issue& issue, Type result);

}  // namespace kiln::emu::vector
