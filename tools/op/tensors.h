// The tensors of a call, as the host half is told of them and as they lie in GM.
#pragma once

#include "tools/op/launch.h"
#include "tools/op/signature.h"

namespace kiln::op {

// A tensor whose type, format and shape are settled. Where the operator wants NZ, a plain matrix
// is rearranged, as a framework would; one whose last two sizes are a fractal's is taken as it is.
// Throws InputError.
class SettledTensor {
 public:
  SettledTensor(const Parameter& parameter, Signature::Choice choice, const Tensor& given);

  [[nodiscard]] TensorRecord record() const;
  [[nodiscard]] Buffer buffer() const;

 private:
  Tensor given_;
  Signature::Choice choice_;
  bool host_reads_values_;
  tensor::Spec spec_;
};

using SettledTensors = std::vector<std::vector<SettledTensor>>;  // by parameter

TensorRecords records_of(const SettledTensors& tensors);

// Adds the buffers and arguments of the inputs and outputs.
void add_tensors(Launch& launch, const Configuration& configuration, const Signature& signature,
                 const SettledTensors& inputs, const SettledTensors& outputs);

// Adds those of the workspace and the tiling data, of which the kernel reads `read_bytes`.
void add_tiling(Launch& launch, uint64_t read_bytes);

}  // namespace kiln::op
