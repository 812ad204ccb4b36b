// Which of an operator's combinations of types and formats a call is. Every failure is an
// InputError that lists what is allowed.
#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "tools/op/call.h"

namespace kiln::op {

struct Signature {
  struct Choice {
    C_DataType type = C_DT_UNDEFINED;
    C_Format format = C_FORMAT_ND;

    bool operator==(const Choice&) const = default;
  };

  size_t combination = 0;
  std::vector<Choice> inputs;  // for every parameter, given or not
  std::vector<Choice> outputs;
};

// Checks the names, and that each parameter has as many tensors as it takes.
void check_names(const Definition& definition, const Configuration& configuration,
                 const Call& call);

// The combinations that fit the call, best first. There is at least one.
std::vector<Signature> signatures_for(const Definition& definition,
                                      const Configuration& configuration, const Call& call);

bool has_signature(const Configuration& configuration, const Call& call);

// NumPy holds the types that it lacks as unsigned integers. Gives the one type that such a tensor
// can stand for in this parameter, or else `held`.
C_DataType type_held_as(const Parameter& parameter, C_DataType held);

const Parameter* find_parameter(const std::vector<Parameter>& parameters, std::string_view name);

}  // namespace kiln::op
