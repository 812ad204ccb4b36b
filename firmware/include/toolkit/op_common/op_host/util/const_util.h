// Reading the integers of an input whose values the host gets.
#pragma once

#include "../../../register/op_impl_registry.h"
#include "../../log/log.h"

namespace Ops::Base {

using namespace ge;  // operators count on it

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  const T* values = tensor->GetData<T>();
  if (values == nullptr) return false;
  shape.SetScalar();
  for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(values[i]);
  return true;
}

inline bool GetConstIntToShape(const gert::ExtendedKernelContext* context, int64_t index,
                               gert::Shape& shape) {
  const gert::Tensor* tensor = context->GetInputTensor(index);
  switch (tensor != nullptr ? tensor->GetDataType() : DT_UNDEFINED) {
    case DT_INT32:
      return GetValueToShape<int32_t>(tensor, shape);
    case DT_UINT32:
      return GetValueToShape<uint32_t>(tensor, shape);
    case DT_INT64:
    case DT_UINT64:
      return GetValueToShape<int64_t>(tensor, shape);
    default:
      return false;
  }
}

template <class T>
bool GetConstInt(const gert::ExtendedKernelContext* context, int64_t index, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, index, values) || values.IsScalar()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

}  // namespace Ops::Base
