#pragma once

#include <map>

#include "firmware/include/toolkit/kiln/operator_records.h"

namespace kiln::op {

// Every attribute of the operator, with its value from `given` or else its default.
// Throws InputError, which lists what is allowed.
std::vector<Attribute> bind_attributes(const Definition& definition,
                                       const std::map<std::string, std::string>& given);

bool must_be_given(const Attribute& attribute);
// Like "list of int".
std::string kind_name(const Attribute& attribute);
// As --attr takes it.
std::string value_text(const Attribute& attribute);

}  // namespace kiln::op
