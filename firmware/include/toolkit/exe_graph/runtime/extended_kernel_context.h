// What all of an operator's host functions can ask about the call.
#pragma once

#include "compute_node_info.h"

namespace gert {

class KernelContext {};

class ExtendedKernelContext : public KernelContext {
 public:
  explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(&node) {}

  const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
  const char* GetNodeType() const { return node_->GetNodeType(); }
  const char* GetNodeName() const { return node_->GetNodeName(); }
  const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir) const {
    return node_->inputs.anchor(ir);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir) const {
    return node_->outputs.anchor(ir);
  }

  const Tensor* GetInputTensor(size_t index) const { return node_->inputs.at(index); }
  const Tensor* GetRequiredInputTensor(size_t ir) const { return node_->inputs.at(ir, 0); }
  const Tensor* GetOptionalInputTensor(size_t ir) const { return node_->inputs.at(ir, 0); }
  const Tensor* GetDynamicInputTensor(size_t ir, size_t item) const {
    return node_->inputs.at(ir, item);
  }

  using Desc = CompileTimeTensorDesc;
  const Desc* GetInputDesc(size_t index) const { return node_->GetInputTdInfo(index); }
  const Desc* GetRequiredInputDesc(size_t ir) const { return GetRequiredInputTensor(ir); }
  const Desc* GetOptionalInputDesc(size_t ir) const { return GetOptionalInputTensor(ir); }
  const Desc* GetDynamicInputDesc(size_t ir, size_t item) const {
    return GetDynamicInputTensor(ir, item);
  }
  const Desc* GetOutputDesc(size_t index) const { return node_->GetOutputTdInfo(index); }

 protected:
  ComputeNodeInfo* node_;
};

}  // namespace gert
