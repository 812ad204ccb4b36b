// Tiling code may include this header of the C wrapper's, and then ask its context for the chip.
#pragma once

#include "../../platform/platform_ascendc.h"
