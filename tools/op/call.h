// What a caller gives an operator. Names are those of its OpDef.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "tools/op/types.h"
#include "tools/tensor/shape.h"

namespace kiln::op {

struct Tensor {
  // What an output leaves open, the operator infers.
  C_DataType type = C_DT_UNDEFINED;
  std::optional<tensor::Shape> shape = {};
  std::optional<C_Format> format = {};  // if not given: ND, or else what the operator lists first
  // An input's bytes. They are row-major, unless they are `laid_out` as NZ already.
  std::function<void(std::span<std::byte>)> read = {};
  bool laid_out = false;
};

// One tensor for each name, or several for a list.
using Tensors = std::map<std::string, std::vector<Tensor>>;

struct Call {
  Tensors inputs;
  Tensors outputs = {};  // none need be named
  // Like "3", "1e-6", "true", "BSND", "[1, 2]" or "[[1, 2], [3]]".
  std::map<std::string, std::string> attributes = {};
};

}  // namespace kiln::op
