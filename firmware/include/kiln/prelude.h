// What a source in the Ascend dialect can use without including anything.
#pragma once

#include "kiln/core.h"

#ifndef __CCE_AICORE__
#include "kiln/launch.h"
#endif

#ifndef KILN_NO_INTRINSICS
#include "cce/system.h"
#include "kiln/entry.h"

#if __has_include("cce/dma.h")
#include "cce/dma.h"
#endif
#if __has_include("cce/cube.h")
#include "cce/cube.h"
#endif
#if __has_include("cce/vector.h")
#include "cce/vector.h"
#endif
#if __has_include("cce/registers.h")
#include "cce/registers.h"
#endif
#if __has_include("cce/simt.h")
#include "cce/simt.h"
#endif
#endif
