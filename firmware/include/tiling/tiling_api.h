// The tiling generators that host code can call.
#pragma once

// Programs count on getting these from here.
#include <iostream>
#include <vector>

#include "lib/matmul/tiling.h"
