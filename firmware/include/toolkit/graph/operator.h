// A node of a graph. An operator's folder may hold callbacks for the graph engine, which must
// compile. Kiln runs no graph and never calls them, so these members have no definitions.
#pragma once

#include "tensor.h"

namespace ge {

struct TensorDesc {
  Shape GetShape() const;
  Shape GetOriginShape() const;
  DataType GetDataType() const;
  Format GetFormat() const;
  Format GetOriginFormat() const;
};

struct Operator {
  TensorDesc GetInputDesc(uint32_t index) const;
  TensorDesc GetInputDesc(const std::string& name) const;
  TensorDesc GetInputDescByName(const char* name) const;
  TensorDesc GetOutputDesc(uint32_t index) const;
  TensorDesc GetOutputDesc(const std::string& name) const;
  TensorDesc GetOutputDescByName(const char* name) const;
  size_t GetInputsSize() const;
  std::string GetName() const;
  graphStatus GetName(AscendString& name) const;
  graphStatus GetOpType(AscendString& type) const;
  template <class T>
  graphStatus GetAttr(const char* name, T& value) const;
};

}  // namespace ge
