// Ascend C.
#pragma once

#include "kiln/prelude.h"
#include "kiln/tiling_keys.h"

#include "ascendc/debug.h"
#include "ascendc/pipe.h"

#include "ascendc/cube.h"
#include "ascendc/data_copy.h"
#include "ascendc/vector.h"

#include "ascendc/math.h"
#include "ascendc/registers.h"
#include "ascendc/simt.h"
#include "ascendc/utilities.h"
