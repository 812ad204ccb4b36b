#pragma once

#include "../../exe_graph/runtime/infer_shape_context.h"

namespace Ops::Base {

// Every output has the shape of the first input.
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
    *context->GetOutputShape(i) = *context->GetInputShape(0);
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
