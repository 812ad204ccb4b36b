#pragma once

#include "extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return of(GetInputTensor(index)); }
  const Shape* GetRequiredInputShape(size_t ir) const { return of(GetRequiredInputTensor(ir)); }
  const Shape* GetOptionalInputShape(size_t ir) const { return of(GetOptionalInputTensor(ir)); }
  const Shape* GetDynamicInputShape(size_t ir, size_t item) const {
    return of(GetDynamicInputTensor(ir, item));
  }

  Shape* GetOutputShape(size_t index) {
    return index < GetComputeNodeOutputNum() ? &inferred[index] : nullptr;
  }

  // By index. An output that the operator never asked for has no entry.
  std::map<size_t, Shape> inferred;

 private:
  static const Shape* of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
  }
};

}  // namespace gert
