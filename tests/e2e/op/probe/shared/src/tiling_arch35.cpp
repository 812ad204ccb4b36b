// Mentions ElementsOf, but is for another chip, so its tiling function must not be linked.
#include "register/op_impl_registry.h"

IMPL_OP_OPTILING(ListSum).Tiling([](gert::TilingContext*) { return ge::GRAPH_FAILED; });
