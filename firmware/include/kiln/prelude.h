// What a source in the Ascend dialect can use without including anything.
#pragma once

#include "kiln/core.h"

#ifndef __CCE_AICORE__
#include "kiln/launch.h"
#endif

#ifndef KILN_NO_INTRINSICS
#include "cce/system.h"
#include "kiln/arrays.h"
#include "kiln/entry.h"

#include "cce/cube.h"
#include "cce/dma.h"
#include "cce/image.h"
#include "cce/lacking.h"
#include "cce/moves_351x.h"
#include "cce/registers.h"
#include "cce/simt.h"
#include "cce/vector.h"

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#include "kiln/grid.h"
#endif
#ifdef KILN_VENDOR_LIBRARY
#include "kiln/vendor.h"
#endif
#endif
