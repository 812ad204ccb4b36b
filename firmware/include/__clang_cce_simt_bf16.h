// The vendor's SIMT library includes this header of its compiler.
#pragma once

#include "cce/simt_intrinsics.h"
