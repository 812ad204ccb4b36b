#pragma once

#include "exe_graph/runtime/tiling_context.h"

// Defined in shared/src, which Kiln must find by itself.
uint32_t ElementsOf(const gert::StorageShape* shape);
