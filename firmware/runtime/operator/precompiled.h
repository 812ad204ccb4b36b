// Precompiled once, for the host sources of every operator. It must declare nothing that a source
// could collide with, so the logging macros and OpDef stay out.
#include <mutex>
#include <queue>
#include <tuple>

#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
