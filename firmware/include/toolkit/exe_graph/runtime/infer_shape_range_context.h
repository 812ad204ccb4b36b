// Ranges are for graphs whose shapes are unknown. Kiln knows every shape and never asks for one,
// so the context's members have no definitions.
#pragma once

#include "extended_kernel_context.h"

namespace gert {

template <class T>
class Range {
 public:
  Range(T* low = nullptr, T* high = nullptr) : low_(low), high_(high) {}

  T* GetMin() const { return low_; }
  T* GetMax() const { return high_; }
  void SetMin(T* low) { low_ = low; }
  void SetMax(T* high) { high_ = high; }

 private:
  T* low_;
  T* high_;
};

using TensorRange = Range<Tensor>;

struct InferShapeRangeContext : ExtendedKernelContext {
  const Range<Shape>* GetInputShapeRange(size_t index) const;
  const Range<Shape>* GetRequiredInputShapeRange(size_t ir) const;
  const Range<Shape>* GetOptionalInputShapeRange(size_t ir) const;
  const Range<Shape>* GetDynamicInputShapeRange(size_t ir, size_t item) const;
  const TensorRange* GetInputTensorRange(size_t index) const;
  Range<Shape>* GetOutputShapeRange(size_t index);
};

}  // namespace gert
