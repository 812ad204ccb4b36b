// Precompiled once, for the host sources of every operator. It must declare nothing that a source
// could collide with, so the logging macros and OpDef stay out.
#include <mutex>
#include <queue>
#include <tuple>

#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"

// What the build of every repository of operators defines.
#define BUILD_OPEN_PROJECT 1
#define DISABLE_COMPILE_V1 1
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
