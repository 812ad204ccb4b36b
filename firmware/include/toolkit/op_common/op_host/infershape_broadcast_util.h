// Broadcasting, by NumPy's rule.
#pragma once

#include "../../exe_graph/runtime/infer_shape_context.h"
#include "../log/log.h"

namespace Ops::Base {

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  std::vector<int64_t> from_last;
  for (const gert::Shape* shape : shapes) {
    const size_t rank = shape->GetDimNum();
    if (rank > from_last.size()) from_last.resize(rank, 1);
    for (size_t i = 0; i < rank; ++i) {
      const int64_t size = shape->GetDim(rank - 1 - i);
      if (from_last[i] == 1) from_last[i] = size;
      OP_CHECK_IF(size != 1 && size != from_last[i],
                  OP_LOGE("", "the shapes %s do not broadcast", ToString(shapes).c_str()),
                  return false);
    }
  }
  result->SetScalar();
  for (auto size = from_last.rbegin(); size != from_last.rend(); ++size) result->AppendDim(*size);
  return true;
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second,
                           gert::Shape* result) {
  return BroadcastShape({first, second}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes;
  for (size_t i = 0; i < inputs; ++i) shapes.push_back(context->GetInputShape(i));
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
