#pragma once

#include "../../exe_graph/runtime/infer_shape_context.h"
#include "../log/log.h"
#include "util/shape_util.h"

namespace Ops::Base {

template <class T>
ge::graphStatus reduce_shape(const gert::Shape shape, const T* axes, int32_t count, bool keep,
                             gert::Shape* result) {
  const int64_t rank = shape.GetDimNum();
  std::set<int64_t> reduced;
  for (const T* axis = axes; axis < axes + count; ++axis) {
    OP_CHECK_IF(!CheckAxisBounds(std::max<int64_t>(rank, 1), *axis),
                OP_LOGE("", "%s has no axis %ld", ToString(shape).c_str(), long(*axis)),
                return ge::GRAPH_FAILED);
    reduced.insert(*axis < 0 ? *axis + rank : *axis);
  }
  result->SetScalar();
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (reduced.count(axis) == 0 || keep) result->AppendDim(reduced.count(axis) ? 1 : shape[axis]);
  }
  return ge::GRAPH_SUCCESS;
}

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                       gert::Shape* result) {
  return reduce_shape(*shape, axes, count, true, result);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                          gert::Shape* result) {
  return reduce_shape(*shape, axes, count, false, result);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count,
                           bool keep, gert::Shape* result) {
  return reduce_shape(*shape, axes->GetData<T>(), count, keep, result);
}

}  // namespace Ops::Base
