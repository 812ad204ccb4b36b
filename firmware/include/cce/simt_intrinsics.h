// All that a SIMT library builds on. The names are too plain to give to every kernel, so the
// prelude has them only with the vendor's library, and otherwise they come with
// simt_api/asc_simt.h.
#pragma once

#include "cce/simt_bits.h"
#include "cce/simt_halves.h"
#include "cce/simt_math.h"
#include "cce/simt_threads.h"
