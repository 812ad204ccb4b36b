// AscendC::Reg, the register-based vector API of 351x.
#pragma once

#if KILN_ARCH == 3510
#include "ascendc/registers_arithmetic.h"
#include "ascendc/registers_masks.h"
#include "ascendc/registers_transfers.h"
#endif
