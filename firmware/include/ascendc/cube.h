// The Cube path of Ascend C.
#pragma once

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/image.h"
#include "ascendc/cube/load_data.h"
#include "ascendc/cube/mmad.h"
