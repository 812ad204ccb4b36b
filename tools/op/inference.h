// Settles what a call leaves open: the combination of types, and the outputs' shapes.
#pragma once

#include "tools/op/host_program.h"
#include "tools/op/tensors.h"

namespace kiln::op {

struct SettledCall {
  Signature signature;
  SettledTensors inputs;
  SettledTensors outputs;
  std::vector<Attribute> attributes;
  std::string log;  // what the host half printed

  [[nodiscard]] Request request(Request::Step step, const std::string& type) const;
};

// As with the vendor's C interface, shapes are not inferred if the caller gives them all.
// Throws InputError, Refusal or Defect.
SettledCall settle(HostProgram& host, const Definition& definition,
                   const Configuration& configuration, const Call& call);

}  // namespace kiln::op
