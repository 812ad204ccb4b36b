// One call of an operator. An "IR index" is a position in the OpDef. A plain index counts the
// tensors, of which a list has several. An optional one that was left out may keep an empty place.
#pragma once

#include <optional>

#include "runtime_attrs.h"
#include "tensor.h"

namespace gert {

struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start = 0;
  size_t count = 0;
};

struct ComputeNodeInfo {
  // The inputs, or the outputs. Each look-up gives null where there is nothing.
  struct Side {
    const AnchorInstanceInfo* anchor(size_t ir_index) const {
      return ir_index < anchors.size() ? &anchors[ir_index] : nullptr;
    }
    const Tensor* at(size_t index) const {
      return index < tensors.size() && tensors[index] ? &*tensors[index] : nullptr;
    }
    // An empty place has a description all the same.
    const CompileTimeTensorDesc* description(size_t index) const {
      static const CompileTimeTensorDesc blank;
      return index < tensors.size() && !tensors[index] ? &blank : at(index);
    }
    const Tensor* at(size_t ir_index, size_t item) const {
      const AnchorInstanceInfo* found = anchor(ir_index);
      return found != nullptr && item < found->count ? at(found->start + item) : nullptr;
    }

    std::vector<AnchorInstanceInfo> anchors;
    std::vector<std::optional<Tensor>> tensors;
  };

  const char* GetNodeType() const { return type.c_str(); }
  const char* GetNodeName() const { return type.c_str(); }
  size_t GetIrInputsNum() const { return inputs.anchors.size(); }
  size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
  size_t GetInputsNum() const { return inputs.tensors.size(); }
  size_t GetOutputsNum() const { return outputs.tensors.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir) const { return inputs.anchor(ir); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir) const { return outputs.anchor(ir); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const {
    return inputs.description(index);
  }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const {
    return outputs.description(index);
  }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }

  std::string type;
  Side inputs;
  Side outputs;
  RuntimeAttrs attributes;
};

}  // namespace gert
