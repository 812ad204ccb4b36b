#pragma once

#include "extended_kernel_context.h"

namespace gert {

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return of(GetInputDesc(index)); }
  ge::DataType GetRequiredInputDataType(size_t ir) const { return of(GetRequiredInputDesc(ir)); }
  ge::DataType GetOptionalInputDataType(size_t ir) const { return of(GetOptionalInputDesc(ir)); }
  ge::DataType GetDynamicInputDataType(size_t ir, size_t item) const {
    return of(GetDynamicInputDesc(ir, item));
  }

  ge::DataType GetOutputDataType(size_t index) const { return of(GetOutputDesc(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    if (index >= GetComputeNodeOutputNum()) return ge::GRAPH_PARAM_INVALID;
    node_->outputs.tensors[index]->SetDataType(type);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType of(const Desc* desc) {
    return desc != nullptr ? desc->GetDataType() : ge::DT_UNDEFINED;
  }
};

}  // namespace gert
