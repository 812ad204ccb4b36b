// The float functions that a thread has instructions for. The vendor's library has the rest.
#pragma once

#include "cce/simt_intrinsics.h"

#ifdef __CCE_AICORE__
// <math.h> declares them too.
#define KILN_LIBM extern "C" KILN_INLINE float

KILN_LIBM expf(float x) noexcept { return __expf(x); }
KILN_LIBM logf(float x) noexcept { return __logf(x); }
KILN_LIBM powf(float x, float y) noexcept { return __powf(x, y); }
KILN_LIBM sqrtf(float x) noexcept { return __sqrtf(x); }
KILN_LIBM rsqrtf(float x) noexcept { return 1 / __sqrtf(x); }
KILN_LIBM fabsf(float x) noexcept { return __fabsf(x); }
KILN_LIBM floorf(float x) noexcept { return __floorf(x); }
KILN_LIBM ceilf(float x) noexcept { return __ceilf(x); }
KILN_LIBM rintf(float x) noexcept { return __rintf(x); }
KILN_LIBM roundf(float x) noexcept { return __roundf(x); }
KILN_LIBM fmaxf(float x, float y) noexcept { return __fmaxf(x, y); }
KILN_LIBM fminf(float x, float y) noexcept { return __fminf(x, y); }
KILN_LIBM fmaf(float x, float y, float z) noexcept { return __fma(x, y, z); }

#undef KILN_LIBM
#endif
