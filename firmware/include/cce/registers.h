// The intrinsics of the 351x register-based vector unit.
#pragma once

#if KILN_ARCH == 3510
#include "cce/registers_addresses.h"
#include "cce/registers_arithmetic.h"
#include "cce/registers_predicates.h"
#include "cce/registers_transfers.h"
#endif
