// The tiling generators that host code can call.
#pragma once

#include "lib/matmul/tiling.h"
