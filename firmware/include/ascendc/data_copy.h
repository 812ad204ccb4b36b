// Data movement of Ascend C.
#pragma once

#include "ascendc/data_copy/atomic.h"
#include "ascendc/data_copy/blocks.h"
#include "ascendc/data_copy/padded.h"
#include "ascendc/data_copy/reshaping.h"
