// Ascend C.
#pragma once

#include "kiln/prelude.h"

#include "ascendc/tensor.h"

#include "ascendc/debug.h"
#include "ascendc/queue.h"
#include "ascendc/sync.h"
#include "ascendc/system.h"

#if __has_include("ascendc/data_copy.h")
#include "ascendc/data_copy.h"
#endif
#if __has_include("ascendc/cube.h")
#include "ascendc/cube.h"
#endif
#if __has_include("ascendc/vector.h")
#include "ascendc/vector.h"
#endif
#if __has_include("ascendc/registers.h")
#include "ascendc/registers.h"
#endif
#if __has_include("ascendc/simt.h")
#include "ascendc/simt.h"
#endif
